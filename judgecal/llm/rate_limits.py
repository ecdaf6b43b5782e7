"""A server's rate limits, as the headers of its responses tell of them."""

from collections.abc import Mapping

from judgecal.llm.providers import PROVIDERS
from judgecal.llm.retries import header_number

# An amount for each thing that can be limited, under the names in `_LIMITED`.
Amounts = dict[str, float]

_LIMITED = ("requests", "tokens", "input", "output")
_PERIOD = 60  # seconds that a limit is stated for


def needs_of_call(*, input_tokens: int, output_tokens: int) -> Amounts:
    return {
        "requests": 1,
        "tokens": input_tokens + output_tokens,
        "input": input_tokens,
        "output": output_tokens,
    }


class _Allowance:
    """Our copy of one of the server's token buckets."""

    def __init__(self) -> None:
        self.rate = 0.0  # at which it fills, per second
        self.level = 0.0
        self.capacity = 0.0
        self.updated_at = 0.0

    def wait_for(self, need: float, *, now: float) -> float:
        """Seconds until it holds enough. Zero or less means that it does now."""
        refill = (now - self.updated_at) * self.rate
        self.level = min(self.capacity, self.level + refill)
        self.updated_at = now
        wanted = min(2 * need, self.capacity)  # one call to spare absorbs jitter
        return (wanted - self.level) / self.rate


class RateLimits:
    """Keeps count of what one model's limits allow, between its responses."""

    def __init__(self) -> None:
        self.used: Amounts = dict.fromkeys(_LIMITED, 0.0)  # by all calls so far
        self._allowances: dict[str, _Allowance] = {}

    def wait_for(self, needs: Amounts, *, now: float) -> float:
        """Seconds until every known limit allows a call with these needs."""
        longest = 0.0
        for name, allowance in self._allowances.items():
            longest = max(longest, allowance.wait_for(needs[name], now=now))
        return longest

    def take(self, needs: Amounts) -> None:
        for name, amount in needs.items():
            self.used[name] += amount
            if name in self._allowances:
                self._allowances[name].level -= amount

    def learn(
        self,
        headers: Mapping[str, str],
        *,
        sent_at: float,
        used_then: Amounts,
        now: float,
    ) -> None:
        """Take in a response's headers, which tell how things stood at `sent_at`."""
        # A gateway may speak one provider's API and pass on another's headers.
        for provider in PROVIDERS.values():
            for name, pattern in provider.RATE_LIMIT_HEADERS.items():
                limit = header_number(headers.get(pattern.format("limit")))
                if not limit:
                    continue
                remaining = header_number(headers.get(pattern.format("remaining")))
                if remaining is None:
                    continue

                allowance = self._allowances.setdefault(name, _Allowance())
                rate = limit / _PERIOD
                refill = rate * (now - sent_at)
                used_since = self.used[name] - used_then[name]
                # No header gives the capacity, so it is the most that has been seen.
                capacity = max(allowance.capacity, remaining + 1, rate)
                allowance.rate = rate
                allowance.capacity = capacity
                allowance.level = min(capacity, remaining + refill - used_since)
                allowance.updated_at = now
