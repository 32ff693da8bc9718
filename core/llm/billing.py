"""The cost of one model call: the most that it could be, and what it turned out to be."""

import json
import time

from ..domain import EngineSpec
from .calls import Call, count_tokens
from .prices import Price
from .providers.endpoint import Exchange
from .providers.protocol import Request
from .replies import storable

_FRAMING_TOKENS = 500  # what a provider may add to a prompt


def worst_cost(price: Price | None, request: Request) -> float:
    """Return the most that a request could cost, in US dollars, or 0 if the price is unknown.

    No token is shorter than a byte, and no reply is longer than the request's token limit.
    """
    if price is None:
        return 0.0
    text = request.system + request.user + json.dumps(request.enforced_schema)
    return price.cost(len(text.encode()) + _FRAMING_TOKENS, request.token_limit())


def call_record(
    key: str, spec: EngineSpec, request: Request, exchange: Exchange, price: Price | None
) -> Call:
    """Make the record of a finished call, with its token counts and cost.

    The counts include attempts that broke off but were billed. Where the server gave no counts,
    they are estimated from the text.
    """
    reply = exchange.reply
    tokens_in = reply.input_tokens
    tokens_out = reply.output_tokens
    counted = True
    if reply.stop == "blocked":
        tokens_in = tokens_out = 0
    elif not (isinstance(tokens_in, int) and isinstance(tokens_out, int) and tokens_in > 0):
        tokens_in = sum(count_tokens(message.content) for message in exchange.messages)
        tokens_out = count_tokens(reply.text)
        counted = False
    tokens_in += sum(broken.input_tokens or 0 for broken in exchange.broken)
    tokens_out += sum(broken.output_tokens or 0 for broken in exchange.broken)
    cost = None
    if price:
        cost = price.cost(
            tokens_in, tokens_out, cached=reply.cached_tokens, written=reply.written_tokens
        )
    return Call(
        key=key,
        engine=spec.name,
        purpose=request.purpose,
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        cost=cost,
        latency=round(exchange.latency, 4),
        messages=exchange.messages,
        reply=storable(reply.text),
        sent=exchange.sent,
        stop=reply.stop,
        repeat=request.repeat,
        cached_tokens=reply.cached_tokens,
        reasoning_tokens=reply.reasoning_tokens,
        counted=counted,
        attempts=exchange.attempts,
        time=round(time.time(), 3),
    )
