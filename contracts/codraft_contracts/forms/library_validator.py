"""The library's validator for a whole schema, for programs that want its errors.

Its work has no bound, so Codraft itself never gives it a value.
"""

import jsonschema_rs

from codraft_contracts.forms.document import Document
from codraft_contracts.forms.formats import EMAIL_OPTIONS, FORMATS
from codraft_contracts.forms.meta_schema import with_patterns
from codraft_contracts.forms.patterns.syntax import strict


def library_validator(document: Document) -> jsonschema_rs.Validator:
    schema = with_patterns(document.at(()), strict)
    return jsonschema_rs.validator_for(
        schema, formats=FORMATS, validate_formats=True, email_options=EMAIL_OPTIONS, offline=True
    )
