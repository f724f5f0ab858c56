"""The providers `api` and `openai-compatible`: a chat model's requests, made by pydantic-ai and its vendor's SDK.

The SDKs take seconds to import. So `provider` imports none of them, and loads `model` in a thread when it is needed.
"""
