"""Middleware for Starlette, FastAPI and any other ASGI application on asyncio."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from .client import PromptSource, Selector
from .transport import VoiceError

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]


class VoiceMiddleware:
    """Gives each request or socket its `Prompt`, as `request.state.voice`.

    The answer gets the hash in a VoiceMD-Sha256 header. With no prompt to be had, the application
    is not called at all. `selector` may be a function of the scope, which gives None for a request
    that needs no prompt, such as a health check.
    """

    def __init__(
        self,
        app: Application,
        client: PromptSource,
        selector: Selector | Callable[[Message], Selector | None] | None = None,
    ) -> None:
        self._app, self._client, self._selector = app, client, selector or Selector()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        selector = None
        if scope["type"] in ("http", "websocket"):
            selector = self._selector(scope) if callable(self._selector) else self._selector
        if selector is None:
            return await self._app(scope, receive, send)
        try:
            prompt = await asyncio.to_thread(self._client.prompt, selector)
        except VoiceError:
            logging.getLogger(__package__).exception("there is no voice contract to answer under")
            return await _refuse(scope, send)

        async def send_with_hash(message: Message) -> None:
            if message["type"] in ("http.response.start", "websocket.accept") and prompt.sha256:
                header = (b"voicemd-sha256", prompt.sha256.encode())
                message = {**message, "headers": [*message.get("headers", []), header]}
            await send(message)

        scope["state"] = {**scope.get("state", {}), "voice": prompt}
        await self._app(scope, receive, send_with_hash)


async def _refuse(scope: Message, send: Send) -> None:
    if scope["type"] == "websocket":
        return await send({"type": "websocket.close", "code": 1013})
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": 503, "headers": headers})
    await send({"type": "http.response.body", "body": b'{"error": "contract_unavailable"}'})
