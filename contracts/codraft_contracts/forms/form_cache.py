"""Compiled forms are kept by their size, because any page may send definitions, each as large as it likes."""

from cachetools import LRUCache

from codraft_contracts import limits
from codraft_contracts.forms.form import Form


def form_cache() -> LRUCache[str, Form]:
    # cachetools refuses an item that is larger than the whole cache. Such a form is kept alone instead.
    return LRUCache(limits.COMPILED_FORMS_BYTES, lambda form: min(form.size_bytes, limits.COMPILED_FORMS_BYTES))
