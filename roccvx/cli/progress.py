"""Progress bars: on standard error, in a terminal only, and once the wait is noticeable."""

from functools import partial

from tqdm import tqdm

progress = partial(tqdm, delay=2, disable=None, leave=False)
