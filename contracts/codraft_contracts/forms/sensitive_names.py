"""What the name of a field gives away about its value.

The words come in editions. A session pins its form with the edition that it was compiled under, so a newer one changes
neither what that session may share nor how its log is judged. A published edition is therefore never edited.
"""

import re
from typing import Literal, NamedTuple

from codraft_contracts.forms.credentials import is_credential, is_english_credential, spaced, words

Edition = Literal[1, 2]
NEWEST: Edition = 2


class Sensitivity(NamedTuple):
    """`even_as_yes_or_no`: a tick in `pregnant` tells as much as any text, while one in `hasSsn` holds no number."""

    because: str
    even_as_yes_or_no: bool = False


_ID = Sensitivity("It looks like a national id.")
_ACCOUNT = Sensitivity("It looks like a bank account number.")
_CARD = Sensitivity("It looks like a payment card number.")
_HEALTH = Sensitivity("It looks like health information.", even_as_yes_or_no=True)

_NUMBER = "(number|num|no|nr)"
# Each is searched for as whole words in a name such as "spouse social security number".
_FIRST_EDITION = {
    _ID: (
        "ssns?|itin|tin|ein|nino|aadhaar|cpf|social ?security$|tax(payer)? ?(id|identification)|passport$"
        "|national ?(id|identity|identification|insurance)|drivers? (s )?licen[cs]e"
        f"|(social ?security|social insurance|passport|va file|nhs|medicare|medicare claim) ?{_NUMBER}|passport id"
    ),
    _ACCOUNT: f"iban|bban|sort ?code|bank ?account|(account|acct|routing|transit) ?{_NUMBER}",
    _CARD: f"cvv|cvc|(credit|debit) ?card|(card|cc) ?{_NUMBER}|card security code",
}

# These are in lower case and without accents. A `*` is the rest of a word, for endings and for compounds. A space
# may be left out, as in `codicefiscale`, or hold a small word, as in `numero de compte`.
_ADDED_IN_SECOND_EDITION = {
    _ID: (
        # English
        "id number, id card, identity card, identity number",
        # German and Dutch
        "*versicherungs nummer, *versicherungs nr, *versicherten nummer, *versicherten nr, sv nummer, sv nr, ahv n*",
        "steuer id*, *steuer nummer, steuer nr, *ausweis nummer, *ausweis nr, *ausweis, reisepass, *pass nummer",
        "pass nr, reisepass nr, fuhrerschein n*, fuehrerschein n*, bsn, burger service nummer, sofi nummer",
        "rijksregister nummer, paspoort, paspoort nummer, rijbewijs nummer",
        # French, Spanish, Portuguese, Italian and Romanian
        "securite sociale, numero secu, nir, numero fiscal, carte identite, passeport, permis conduire",
        "numero registre national, dni, nss, numero nie, nif, curp, seguridad social, pasaporte, documento identidad",
        "niss, seguranca social, cartao cidadao, numero contribuinte, passaporte, codice fiscale, carta identita",
        "passaporto, tessera sanitaria, numero patente, cnp, cod numeric personal, pasaport",
        # The Nordic languages
        "person nummer, fodsels nummer, cpr n*, henkilo tunnus, hetu, kennitala",
        # Polish, Czech, Slovak, Hungarian, Greek, Russian and Ukrainian
        "pesel, nip, numer dowodu, dowod osobisty, paszport*, rodne cislo, cislo pasu, taj szam, adoazonosito*",
        "szemelyi szam, αφμ, αμκα, διαβατηρι*, паспорт*, снилс, инн, рнокпп",
    ),
    _ACCOUNT: (
        "*konto nummer, konto nr, bankkonto, bankleitzahl, blz, bankverbindung, *rekening nummer, numero compte, rib",
        "compte bancaire, numero cuenta, cuenta bancaria, numero conta, conta bancaria, numero conto, conto corrente",
        "cont bancar, tilinumero, numer konta, numer rachunku, cislo uctu, *szamlaszam, номер счета, номер рахунку",
    ),
    _CARD: (
        "kreditkarte, *karten nummer, karten nr, *kartenprufnummer, *kaart nummer, carte bancaire, carte credit",
        "numero carte, cryptogramme, numero tarjeta, tarjeta credito, numero cartao, cartao credito, numero carta",
        "carta credito, *kort nummer, kortin numero, numer karty, cislo karty, *kartyaszam, номер карты, номер картки",
    ),
    _HEALTH: (
        # English
        "diagnosis, diagnoses, diagnosed, medication*, prescription*, allergy, allergies, symptoms, illness*, disease*",
        "disability, disabilities, pregnan*, terminally ill, hiv, icd, blood type, blood group, mental health",
        "medical history, medical condition*, medical note*, medical record*, health condition*, pre existing cond*",
        "health status, medical info*, health info*, medical treatment*, therapy, therapies",
        # German and Dutch
        "*diagnose, *diagnosen, *krankheit*, *erkrankung*, medikament*, medikation, allergi*, *behinderung*, symptome",
        "schwanger*, blutgruppe, gesundheitszustand, anamnese, *ziekte*, medicatie, medicijn*, zwanger*, bloedgroep",
        "*therapie, *therapien, arztliche behandlung",
        # French, Spanish, Portuguese, Italian and Romanian
        "traitement medical, tratamiento medico, terapia",
        "diagnostic medical, diagnostic principal, maladie*, medicament*, antecedents medicaux, grossesse, handicap",
        "groupe sanguin, etat sante, symptomes, diagnostico*, enfermedad*, medicacion, alergi*, discapacidad*",
        "embaraz*, grupo sanguineo, historial medico, historia clinica, sintomas, doenca*, medicacao, gravidez",
        "diagnosi, malatti*, patologi*, farmaci, disabilita, gravidanza, gruppo sanguigno, sintomi, anamnesi",
        # The Nordic languages
        "diagnos, diagnoser, *sjukdom*, *sygdom*, *sykdom*, lakemedel, gravid, graviditet, diagnoosi*, *sairau*",
        "laakitys",
        # Polish, Czech, Slovak, Hungarian, Greek, Russian and Ukrainian
        "diagnoz*, chorob*, niepełnosprawn*, niepelnosprawn*, grupa krwi, onemocneni, *betegseg*, gyogyszer*",
        "διαγνωση, ασθενεια, αλλεργι*, диагноз*, діагноз*, заболевани*, захворюван*, аллерги*, инвалидност*",
    ),
}  # fmt: skip
_SMALL_WORD = "( ?(de la|de|del|du|d|di|da|do) ?| )?"


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b({pattern})\b")


def _as_pattern(lines: tuple[str, ...]) -> str:
    return ", ".join(lines).replace(", ", "|").replace("*", r"\w*").replace(" ", _SMALL_WORD)


_FIRST = {kind: _whole_words(pattern) for kind, pattern in _FIRST_EDITION.items()}
_SECOND = {kind: _whole_words(_as_pattern(lines)) for kind, lines in _ADDED_IN_SECOND_EDITION.items()}
# Searching is quadratic in the length of a word, and no name that says anything is longer than this.
_NAME_CHARACTERS = 200


def names_a_credential(name: str, edition: Edition) -> bool:
    return is_english_credential(name) if edition == 1 else is_credential(name)


def sensitivity(name: str, edition: Edition) -> Sensitivity | None:
    english = " ".join(words(name))
    found = [kind for kind, pattern in _FIRST.items() if pattern.search(english)]
    if not found and edition > 1:
        folded = spaced(name[:_NAME_CHARACTERS])
        found = [kind for kind, pattern in _SECOND.items() if pattern.search(folded)]
    return found[0] if found else None


def depends_on_edition(name: str) -> bool:
    is_same_credential = names_a_credential(name, 1) == names_a_credential(name, NEWEST)
    return not is_same_credential or sensitivity(name, 1) != sensitivity(name, NEWEST)
