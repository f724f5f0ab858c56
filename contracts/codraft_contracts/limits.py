"""Every bound in the product. Past one, the answer is quick, names the limit and stores nothing."""

from typing import Final

KIB: Final = 1024

FORM_BYTES: Final = 1024 * KIB
FORM_FIELDS: Final = 2_000
FORM_LEVELS: Final = 32
INSTRUCTIONS_CHARACTERS: Final = 2_000
DEFINITIONS_PER_SESSION: Final = 100
# Estimates of memory: for one definition from a page, and for all the compiled forms in one cache.
COMPILED_DEFINITION_BYTES: Final = 16 * 1024 * KIB
COMPILED_FORMS_BYTES: Final = 64 * 1024 * KIB
COMPILED_PATTERNS_BYTES: Final = 64 * 1024 * KIB
PATTERN_CHARACTERS: Final = 8_000

CHECK_ERRORS: Final = 100
# Work is counted in steps of very roughly a microsecond (`work.py`). A check may take more for each byte of its input.
CHECK_STEPS: Final = 500_000
CHECK_STEPS_PER_BYTE: Final = 8
MATCH_STEPS: Final = 50_000
COMPILE_STEPS: Final = 50_000_000
DEFINITION_COMPILE_STEPS: Final = 3_000_000
RULES_READING_STEPS: Final = 5_000_000
# Work that takes more moves to a thread.
EVENT_LOOP_STEPS: Final = 5_000
SLOW_WORK_THREADS: Final = 4
SLOW_WORK_PER_USER: Final = 32

# What a page shows at its fields, beside their values. The bytes are those of a snapshot's whole `page`, as JSON.
PAGE_BYTES: Final = 128 * KIB
PAGE_OPTIONS_PER_FIELD: Final = 300
PAGE_LABEL_CHARACTERS: Final = 200
PAGE_ERROR_CHARACTERS: Final = 500

SNAPSHOT_BYTES: Final = 256 * KIB
PATCH_BYTES: Final = 256 * KIB
PATCH_OPERATIONS: Final = 512
PATCHES_PER_TURN: Final = 8
QUOTE_CHARACTERS: Final = 2_000

MESSAGE_BYTES: Final = 24 * KIB
BODY_BYTES: Final = 512 * KIB
# A value at the bottom of the deepest form, with room for the body around it.
BODY_LEVELS: Final = 2 * FORM_LEVELS

FILE_BYTES: Final = 20 * 1024 * KIB
FILE_PAGES: Final = 100
FILE_PIXELS: Final = 50_000_000
FILE_TEXT_BYTES: Final = 200 * KIB
FILE_NAME_CHARACTERS: Final = 255
# A Launch may attach this many, and send this many.
FILES_PER_LAUNCH: Final = 10
FILE_READING_SECONDS: Final = 60
FILE_READING_BYTES: Final = 1024 * 1024 * KIB
# A file that needs longer than this, or needs OCR, moves to the worker for slow files.
FILE_QUICK_SECONDS: Final = 5
# For each of the two workers.
FILE_QUEUE: Final = 30
FILE_QUEUE_PER_USER: Final = FILES_PER_LAUNCH
# A user who has had a worker for one file's full time within this long gives way there to other users.
FILE_READING_WINDOW_SECONDS: Final = 600
# In one dashboard: a user's uploads that are being received or read, those and the ones that wait unread behind them,
# and the bytes of all users' uploads in memory.
UPLOADS_AT_ONCE_PER_USER: Final = 2
UPLOADS_PER_USER: Final = FILES_PER_LAUNCH
UPLOADS_BYTES: Final = 8 * FILE_BYTES
# A body may pause for this long, and take this long in all.
UPLOAD_STALL_SECONDS: Final = 30
UPLOAD_SECONDS: Final = 600
# What the XML in a DOCX or an XLSX may unpack to.
FILE_UNPACKED_BYTES: Final = 50 * 1024 * KIB
# From A1 to a sheet's last row and column that hold something.
FILE_SHEET_CELLS: Final = 2_000_000
# A mail that is attached to a mail is on level 2.
FILE_MAIL_LEVELS: Final = 5
FILE_ATTACHMENTS: Final = 100

# Agent clients cut longer results, so a larger context comes as an outline and sections.
TOOL_RESULT_BYTES: Final = 30_000
HISTORY_BYTES: Final = 8_000
HISTORY_MESSAGES: Final = 20
HOST_RECEIPTS_BYTES: Final = 4_000
HOST_RECEIPTS: Final = 16
REFERENCE_RESULTS: Final = 8
REFERENCE_NAME_CHARACTERS: Final = 240
QUESTION_CHOICES: Final = 12

LOOKUP_SCOPES: Final = 32
LOOKUPS_PER_TURN: Final = 32
LOOKUP_TEXT_CHARACTERS: Final = 200
# The page gives up on the site's function first, so that it can say so. Both fit within a command's deadline.
LOOKUP_FUNCTION_SECONDS: Final = 8
LOOKUP_SECONDS: Final = 10

TURNS_PER_LAUNCH: Final = 200
# What one `conversation_receive` may name in `working_on`.
TURNS_WORKED_ON: Final = 1_000
STORED_MESSAGES_PER_SESSION: Final = 10_000
SESSION_IDLE_SECONDS: Final = 8 * 3600
TAB_GONE_SECONDS: Final = 120
# For a hosted Launch that no tab follows and nobody writes to. It is twice as long as a turn may be.
UNATTENDED_SECONDS: Final = 600
SESSIONS_PER_SOCKET: Final = 64

POLL_SECONDS: Final = 25
RENDEZVOUS_SECONDS: Final = 10
# Agent clients give up on a call after 60 seconds.
WAIT_MAX_SECONDS: Final = 50
# A command that has not been decided by then is dropped, so that it cannot land long after its caller gave up.
COMMAND_DEADLINE_SECONDS: Final = 15

# Past either, a bridge attachment goes on in a new subject.
STORED_MESSAGES_PER_ATTACHMENT: Final = 1_000
# What one message of an erasure keeps. Well inside the 1 MB that a NATS takes by default.
ERASURE_PART_BYTES: Final = 256 * 1024
ATTACHMENT_VALUE_BYTES: Final = 4096 * KIB
RECEIPTS_PER_SET: Final = 8
ATTACHMENTS_PER_SOCKET: Final = 16

AUDIT_PAGE_ITEMS: Final = 100
# A user's total is brought up to date whenever one process has stored a step more: this part of the share, at most.
STORED_STEPS_PER_SHARE: Final = 16
STORED_STEP_BYTES: Final = 4096 * KIB
# The default share is at most `--store-limit` divided by this.
DEFAULT_SHARES_PER_STORE: Final = 4
LIST_PAGE_ITEMS: Final = 1_000
LISTINGS_PER_USER: Final = 4
# A listing is cut off when its reader has taken nothing for this long.
LISTING_STALL_SECONDS: Final = 30
# Of the keys in a proposal that its form does not declare, with their values.
PROPOSAL_UNDECLARED_BYTES: Final = 4 * KIB

# One user's requests, lists and replays get this part of a process's time, once they have had a burst at full speed.
USER_TIME_PART: Final = 0.15
USER_TIME_BURST_SECONDS: Final = 0.5
# A request that would have to wait longer than this for its user's part is refused.
USER_TIME_WAIT_SECONDS: Final = 5

# Estimates of memory, for each broker and each dashboard. An aggregate is a session, an attachment or the like.
CACHED_AGGREGATES: Final = 4096
SMALL_AGGREGATE_BYTES: Final = 2 * 1024 * KIB
CACHED_SMALL_BYTES: Final = 64 * 1024 * KIB
CACHED_LARGE_BYTES: Final = 32 * 1024 * KIB
HELD_SNAPSHOTS_BYTES: Final = 1024 * KIB

# One user's share, unless the server or the user's site sets another.
LAUNCHES_PER_USER: Final = 4
SOCKETS_PER_USER: Final = 64
STORED_BYTES_PER_USER: Final = 256 * 1024 * KIB
# In each of a process's tables of what users have used. The one who has been away for longest is forgotten.
USERS_REMEMBERED: Final = 10_000

COMMANDS_PER_SECOND: Final = 100
# A user's sockets may send as many frames a second as there may be commands, and this many seconds' worth at once.
FRAMES_BURST_SECONDS: Final = 10
# A frame counts once more for each this many bytes, of its own or of the whole session that it asks for.
FRAME_UNIT_BYTES: Final = 16 * KIB
# A token that a host application signs cannot be taken back, so it must run out.
EMBED_TOKEN_SECONDS: Final = 3600
COOKIE_SECONDS: Final = 30 * 24 * 3600
# A provider is asked about a person only when they sign in, so this is how long its word holds.
OIDC_COOKIE_SECONDS: Final = 12 * 3600
# The sign-ins that one browser may have under way at a provider, and how long each may take.
OIDC_ATTEMPTS: Final = 5
OIDC_ATTEMPT_SECONDS: Final = 15 * 60
OIDC_PROVIDER_SECONDS: Final = 10
OIDC_EXCHANGES: Final = 16
# Of the entries in --oidc-operators that a person meets, their cookie holds this many.
OIDC_RULES_KEPT: Final = 8
# One more sign-out ends all of a user's cookies. They get no new one until the oldest of those is this old.
SIGN_OUTS_REMEMBERED: Final = 50
SIGN_OUTS_SECONDS: Final = 3600

CONCURRENT_DRIVERS: Final = 16
DRIVER_TURN_SECONDS: Final = 300
DRIVER_SILENCE_SECONDS: Final = 120

# What a user's daily tokens are charged where a provider does not count: by length, at least this much for an answer,
# and at least this much for a turn of a coding client's.
CHARACTERS_PER_TOKEN: Final = 4
UNCOUNTED_ANSWER_TOKENS: Final = 500
UNCOUNTED_TURN_TOKENS: Final = 20_000

READER_QUEUE: Final = 64
READER_QUEUE_PER_USER: Final = 4
READER_MESSAGE_SECONDS: Final = 120

# One key's long polls in a broker, on one Launch. It may have as many that wait on every Launch.
WAITS_PER_LAUNCH: Final = 16
# Each waiting agent is one. Past this many, a broker or a dashboard sheds load instead of growing.
REQUESTS_IN_FLIGHT: Final = 50_000
