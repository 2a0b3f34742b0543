import json
from datetime import UTC, datetime

import betting
from betting.pipeline.quoting import quote_store
from tests.support import event

NOW = datetime(2027, 3, 5, 12, tzinfo=UTC)


def feed_event(*feeds, **keys):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
        return json.dumps(value)

    return event(extra=f"feeds = [{', '.join(map(toml, feeds))}]", **keys)


def pull(now=NOW, memory=None, **feed):
    """Pull one feed for the usual four riders."""
    return betting.pull_odds(feed_event(feed), now=now, memory=memory)


def pulled(**feed):
    (result,) = pull(**feed).feeds
    return result


def stored(time=None):
    return [q for q in quote_store(betting.load_event("trial.toml")).at(time) if not q.is_off]


def prices(**wanted):
    """Return the stored (selection, odds) whose other fields are as given."""
    fitting = (q for q in stored() if all(getattr(q, k) == v for k, v in wanted.items()))
    return sorted((quote.selection, round(quote.decimal_odds, 4)) for quote in fitting)
