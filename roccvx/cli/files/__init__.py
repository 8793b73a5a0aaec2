"""Tables as people save them: finding the named columns, reading their cells, adding a column."""
