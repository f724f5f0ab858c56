"""The chat models that an OpenAI-compatible endpoint lists."""

import re

import httpx2
import msgspec

from codraft_agents.mcp_client import Json
from codraft_agents.probe import Unavailable
from codraft_agents.vendors import failures
from codraft_agents.vendors.catalogue import Target
from codraft_agents.vendors.openai_style import OpenAiStyleClient, sdk_client
from codraft_contracts.providers import admit_unrecorded

NAME_CHARACTERS = 240
# Most lists give only a name.
NOT_FOR_CHAT = re.compile(
    r"embed|rerank|whisper|transcribe|moderation|dall-e|realtime|minilm|stable-diffusion"
    r"|(?<![a-z0-9])(tts|audio|speech|image|imagen|sora|veo|flux|bge|e5|gte|davinci|babbage)(?![a-z])",
    re.IGNORECASE,
)


class _Listed(msgspec.Struct):
    id: str
    type: object = None


class _Page(msgspec.Struct):
    data: list[_Listed]


async def chat_models(target: Target) -> list[str]:
    """Empty where the server does not say: some have no such list, and some keys may not read it."""
    # The request holds nothing of a person's, so there is nothing to admit.
    async with OpenAiStyleClient(target, admit_unrecorded) as http:
        client = sdk_client(target, http)
        query: Json = dict(client.default_query)
        try:
            response = await http.get(client.base_url.join("models"), params=query)
        except httpx2.HTTPError:
            raise Unavailable(failures.unreachable(target.vendor)) from None
    if response.status_code == httpx2.codes.UNAUTHORIZED:
        raise Unavailable(f"The model's server refused the sign-in. {failures.sign_in(target.vendor)}")
    try:
        listed = msgspec.json.decode(response.content, type=_Page).data
    except msgspec.DecodeError:
        return []
    usable = [model for model in listed if 0 < len(model.id) <= NAME_CHARACTERS]
    return sorted({model.id for model in usable if not NOT_FOR_CHAT.search(f"{model.id} {model.type}")})
