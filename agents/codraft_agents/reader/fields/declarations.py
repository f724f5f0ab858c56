"""The words that show a field to be a consent, a declaration or a signature.

A false alarm costs the person one click, and a miss gives their consent for them, so the lists are wide. They go beyond
English because the reader takes labelled values in any language.
"""

from codraft_agents.reader.text.words import any_of

_ON_ANY_FIELD = any_of(
    "agree[ds]?|consents?|certify|declare|declaration|acknowledge(?:d|ment|ement)?|authori[sz]e|attest(?:ation)?"
    "|affirm|swear|hereby|waive|pledge|(?:I|you) (?:do not )?(?:accept|confirm|understand|allow|give)"
    "|signature|signed by|sign here|initials"
    # German, Dutch, French, Spanish, Portuguese, Italian and Polish.
    r"|stimme|zustimm\w*|einverst\w+|einwillig\w+|akzeptier\w+|bestätig\w+|versichere|unterschrift"
    r"|akkoord|toestemming|verklaar|handtekening"
    r"|accepte[rz]?|consens\w*|consent[ei]\w+|certifi(?:e|co)|déclare|autorise|acepto|aceito|concordo|declaro"
    r"|autori[zs]z?o|firma del|assinatura|accetto|acconsento|dichiaro|akceptuję|zgod[aę]|oświadczam|podpis"
)
# Elsewhere these are ordinary: "Payment terms", "Agreement type".
_ON_A_BOX_TO_TICK = any_of(
    "accept(?:s|ed|ance)?|authori[sz]ation|certification|confirm(?:s|ed|ation)?|understands?|waiver|permission|permit"
    "|agreement|terms|policy|privacy|disclaimer|gdpr|have read|allow|true|truthful|accurate|correct|^I"
    "|liability|liable|responsib(?:le|ility)|assumes?|indemnif(?:y|ies)|release|own risk|abide|comply|code of conduct"
    "|opt[ -]?(?:in|out)|subscribe|newsletter|marketing|mailing list|offers|promotion(?:s|al)|third[ -]part(?:y|ies)"
    "|(?:may|can) (?:we|be)|(?:we|you) (?:may|can)|(?:ok|okay|happy|willing) (?:to|for)|me"
    "|(?:share|use|store|keep|process|publish) (?:my|our|your)"
    r"|agb|datenschutz\w*|voorwaarden|cg[uv]|términos|termos|termini|privacidade?|regulamin\w*|ich|je|ik"
)


def declares(words: str) -> bool:
    return bool(_ON_ANY_FIELD.search(words))


def ticking_declares(words: str) -> bool:
    """For a checkbox, a list of them, or a question of yes or no."""
    return declares(words) or bool(_ON_A_BOX_TO_TICK.search(words))
