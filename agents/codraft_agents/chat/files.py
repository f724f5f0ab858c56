"""The files that a chat model is shown, and how."""

from codraft_agents.brief import as_json
from codraft_agents.chat.delimiting import delimited
from codraft_agents.mcp_client import Gateway, Json
from codraft_contracts.file_text import pages_of

# The model remembers nothing, so earlier files go again with each message, but only while that costs little.
EARLIER_SECTIONS = 1
EARLIER_CHARACTERS = 24_000

A_FILE = "the text of a file that the person sent, with tabs between a table's cells"
ARE_EARLIER = "The files came with earlier messages, so use them only where the new message asks for that."


async def files_to_show(gateway: Gateway, context: Json, message_id: str) -> list[Json]:
    """The turn's own files or, if it has none, the latest earlier ones that are short. The others have no `text`."""
    if "files" in context:
        return list(context["files"])
    files: list[Json] = []
    room = EARLIER_CHARACTERS
    for listed in reversed(context.get("earlier_files", [])):
        may_fit = room > 0 and len(listed["sections"]) <= EARLIER_SECTIONS
        file = await gateway.earlier_file(message_id, listed) if may_fit else listed
        room -= len(file.get("text", ""))
        files.insert(0, file | {"is_earlier": True})
    return files


def as_data(files: list[Json]) -> str:
    data = delimited("file", A_FILE, [f"Name: {as_json(file['name'])}\n{_by_page(file)}" for file in files])
    return f"{data}\n{ARE_EARLIER}" if any(file.get("is_earlier") for file in files) else data


def _by_page(file: Json) -> str:
    if "text" not in file:
        return "Its text is not shown again. The person can send the file once more."
    return "\n".join(f"Page {number}:\n{page}" for number, page in enumerate(pages_of(file["text"]), 1))
