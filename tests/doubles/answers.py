"""What the scripted server says: plausible answers, worked out from the prompt's own data."""

import json
import re
import zlib
from collections import defaultdict

_DISLIKE = re.compile(r"\b(avoid|dislike|harsh|not|never)", re.IGNORECASE)
_TRAIT = re.compile(r'^- \[\S+\] (".*")$', re.MULTILINE)
_LIKES = ("Enjoys {}", "Is drawn to {}", "Keeps returning to {}")
_OPPOSITES = {"Enjoys": "Avoids", "Avoids": "Enjoys", "generously": "harshly"}
_OPPOSITES |= {"harshly": "generously", "Is drawn to": "Avoids", "Keeps returning to": "Avoids"}


def purpose_of(schema):
    keys = set(schema.get("properties", ()))
    marks = {"fates": "consolidate", "last_step": "plan", "variant": "perturb"}
    marks |= {"personality": "recagent", "tastes": "agent4rec", "step_1": "decide"}
    marks |= {"verdicts": "audit"}
    if keys in ({"why", "items"}, {"why", "ratings"}):
        return "decide"
    return "extract" if keys == {"traits"} else next((marks[k] for k in marks if k in keys), "")


def answer(schema, user, rng, noise):
    """`noise` is how far answers to one and the same prompt may differ: 0 for not at all."""
    records = [json.loads(line) for line in user.splitlines() if line.startswith('{"id": ')]
    events = [record for record in records if record["id"].startswith("e")]
    events.sort(key=lambda event: int(event["id"][1:]))
    purpose, filled = purpose_of(schema), follow(schema, schema, rng)
    if purpose == "extract" and events:
        traits = [{"text": t, "evidence": e} for t, e in _traits(events, rng, noise)]
        return {"traits": traits[: _bounds(schema["properties"]["traits"])[1]]}
    if purpose == "consolidate":
        raw = [record for record in records if record["id"].startswith("r")]
        merged = _consolidated(raw, _bounds(schema["properties"]["traits"])[1])
        if schema["$defs"]["fate"]["type"] == "array":
            merged["fates"] = {name: [fate] for name, fate in merged["fates"].items()}
        return merged
    if purpose == "audit":
        traits = [record["id"] for record in records if record["id"].startswith("t")]
        return {"verdicts": [{"trait": t, "objections": [], "settled": True} for t in traits]}
    if purpose == "plan":
        return _planned(schema["properties"]["steps"]["items"]["properties"]["output"]["enum"])
    if purpose == "perturb":
        return {"variant": _negated(json.loads(user.splitlines()[1]))}
    if purpose == "recagent" and events:
        allowed = schema["properties"]["interests"]["items"].get("enum")
        met = [name for name in _subjects(events) if not allowed or name in allowed]
        return filled | {"interests": met[:3] or filled["interests"]}
    if purpose == "agent4rec" and events:
        tastes = [
            {
                "taste": f"I enjoy {name}",
                "rationale": "I keep choosing it.",
                "evidence": [event["id"] for event in found[:8]],
            }
            for name, found in list(_subjects(events).items())[:5]
        ]
        return {"tastes": tastes}
    return _decided(schema, user, records, rng, noise) if purpose == "decide" else filled


def follow(schema, root, rng):
    """Some value that fits any schema."""
    if "$ref" in schema:
        return follow(root["$defs"][schema["$ref"].rpartition("/")[2]], root, rng)
    if "anyOf" in schema:
        return follow(schema["anyOf"][0], root, rng)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    kind, limits = schema.get("type"), _limits(schema)
    if kind == "object":
        return {k: follow(inner, root, rng) for k, inner in schema.get("properties", {}).items()}
    if kind == "array":
        least, most = _bounds(schema)
        count, names = max(least, min(most, 3)), schema["items"].get("enum", ())
        if len(names) >= count:
            return rng.sample(names, count)
        return [follow(schema["items"], root, rng) for _ in range(count)]
    if kind in ("integer", "number"):
        low, high = limits.get("minimum", 1), limits.get("maximum", 5)
        return rng.randint(int(low), int(high)) if kind == "integer" else rng.uniform(low, high)
    if kind == "boolean":
        return rng.random() < 0.5
    text = f"It was an ordinary day, the {rng.randint(4, 20)}th in a row, and it went well enough."
    return text[: int(limits.get("maxLength", 200))]


def _limits(schema):
    """Anthropic's SDK moves the limits that its API lacks into the description."""
    moved = re.findall(r"(m(?:in|ax)\w+): (-?[\d.]+)", schema.get("description", ""))
    return {name: float(value) for name, value in moved} | schema


def _bounds(schema):
    limits = _limits(schema)
    return int(limits.get("minItems", 0)), int(limits.get("maxItems", 99))


def _features(record):
    decade = [f"the {record['year'] // 10 * 10}s"] if "year" in record else []
    named = [*record.get("categories", []), *decade, *filter(None, [record.get("brand")])]
    return named or re.findall(r"\w{5,}", record.get("title", ""))[:2] or ["familiar items"]


def _subjects(events):
    """Events by what their items have in common, commonest first."""
    found = defaultdict(list)
    for event in events:
        for name in _features(event):
            found[name].append(event)
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1])))


def _mean(events):
    ratings = [e[key] for e in events for key in ("user_rating", "their rating") if key in e]
    return sum(ratings) / len(ratings) if ratings else 0


def _traits(events, rng, noise):
    traits = []
    for name, found in list(_subjects(events).items())[:11]:
        if traits and rng.random() < noise:
            continue
        wording = rng.choice(_LIKES) if noise else _LIKES[0]
        wording = "Avoids {}" if _mean(found) < _mean(events) - 0.4 else wording
        traits.append((wording.format(name), [event["id"] for event in found[:8]]))
    if _mean(events):
        style = "generously" if _mean(events) >= 3.5 else "harshly"
        traits.append((f"Rates {style}", [event["id"] for event in events[:3]]))
    return traits


def _consolidated(raw, most):
    groups = defaultdict(list)
    for trait in raw:
        text = re.sub("^(Is drawn to|Keeps returning to)", "Enjoys", trait["text"])
        groups[text].append(trait["id"])
    kept = sorted(groups, key=lambda text: -len(groups[text]))[:most]
    ids = {text: f"t{n}" for n, text in enumerate(kept, 1)}
    return {
        "traits": [{"id": name, "text": text} for text, name in ids.items()],
        "fates": {raw: ids.get(text, "minor") for text in groups for raw in groups[text]},
    }


def _planned(outputs):
    return {
        "steps": [
            {"name": "First look", "instruction": "Go by your tastes.", "output": outputs[0]},
            {"name": "Second look", "instruction": "Weigh your dislikes.", "output": outputs[-1]},
        ],
        "last_step": {"name": "Decide", "instruction": "Give your answer."},
    }


def _negated(text):
    for word, opposite in _OPPOSITES.items():
        if word in text:
            return text.replace(word, opposite, 1)
    return f"It is not true that: {text}"


def _decided(schema, user, candidates, rng, noise):
    traits = [json.loads(quoted) for quoted in _TRAIT.findall(user)]
    leanings = [(text.lower(), -1 if _DISLIKE.search(text) else 1) for text in traits]
    style = sum(sign for text, sign in leanings if text.startswith("rates ")) / 2
    scores = {}
    for item in candidates:
        names = [name.lower().removeprefix("the ") for name in _features(item)]
        fit = sum(sign for text, sign in leanings if any(name in text for name in names))
        tie = zlib.crc32(repr([item.get("title"), names]).encode()) % 1000 / 5000
        scores[item["id"]] = fit + tie + rng.gauss(0, noise / 4)
    order = sorted(scores, key=lambda name: -scores[name])

    def output(shape, keep):
        why = f"{order[0]} is closest to what I like." if traits else "I can only guess."
        if "ratings" in shape["properties"]:
            rating = schema["$defs"]["ratings"]["properties"][order[0]]
            return {
                "why": why,
                "ratings": {n: _rated(s + style, rating) for n, s in scores.items()},
            }
        least, most = _bounds(shape["properties"]["items"])
        return {"why": why, "items": order[: min(most, max(least, keep))]}

    if "step_1" not in schema["properties"]:
        return output(schema, 0)
    steps = enumerate(schema["properties"].items())
    return {name: output(shape, 5 if n else 8) for n, (name, shape) in steps}


def _rated(score, schema):
    share = min(1, max(0, 0.55 + 0.1 * score))
    if "enum" in schema:
        return schema["enum"][round(share * (len(schema["enum"]) - 1))]
    limits = _limits(schema)
    return limits["minimum"] + share * (limits["maximum"] - limits["minimum"])
