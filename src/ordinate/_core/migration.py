"""The content of older files, rewritten as that of the current format before it is decoded."""

from collections.abc import Iterator
from typing import Any

Node = Any  # Any JSON value.
ANY = "<any>"  # In the identity of a checkpoint, what none of its trials depends on.

_RECORD_OF_CLASS = {
    "BoxCoxEnergy": "box_cox_energy",
    "Checkpoint": "checkpoint",
    "Curve": "curve",
    "CutStress": "cut_stress",
    "FeatureMetric": "feature_metric",
    "Fingerprints": "fingerprints",
    "FunctionMetric": "function_metric",
    "Gower": "gower_rule",
    "Graph": "graph",
    "History": "history",
    "Landmarks": "landmarks",
    "Limits": "limits",
    "LocalEnergy": "local_energy",
    "LocalRecipe": "local_recipe",
    "LogStress": "log_stress",
    "Network": "network",
    "Objects": "objects_kept",
    "PairSample": "pair_sample",
    "Placer": "placer",
    "PoweredStress": "powered_stress",
    "Precomputed": "precomputed",
    "Recipe": "recipe",
    "Reference": "reference",
    "Routes": "routes",
    "Stress": "stress",
    "StringMetric": "string_metric",
    "Trial": "trial",
}


def migrated(content: Node, version: int) -> Node:
    if version < 2:
        content = _from_version_1(content, _steps_in(content))
    if version < 3:
        content = _from_version_2(content)
    return content


def _from_version_2(node: Node) -> Node:
    """Each record is rewritten after those inside it."""
    if isinstance(node, list):
        return [_from_version_2(item) for item in node]
    if not isinstance(node, dict):
        return node
    kind, content = node["type"], node["value"]
    if not isinstance(content, dict):
        return _node(kind, _from_version_2(content))
    fields = {name: _from_version_2(field) for name, field in content.items()}
    if kind == "axes":
        fields = {"spectrum": None, **fields, "negative": fields.get("negative") or 0.0}
    if kind == "rank_formula":
        fields |= {"knee": 300, "offset": 0, "floor": 0}
    if kind == "checkpoint" and isinstance(fields["identity"]["value"], dict):  # Not of version 1.
        _drop_rank_trials(fields)
    if kind == "STOPS":
        _unset_search_defaults(fields["params"]["value"])
        if attributes := fields["attributes"]["value"]:
            attributes.setdefault("remarks_", [])
            attributes.setdefault("tuned_rows_", None)
    is_estimator = kind[0].isupper()
    if is_estimator and kind != "RankMDS" and fields["params"]["value"].get("solver") == "exact":
        fields["params"]["value"]["solver"] = None
    return _node(kind, fields)


def _drop_rank_trials(checkpoint: dict[str, Node]) -> None:
    """Version 2's `RankMDS` had another loss, so its trials are fitted again.

    No trial that is left depends on its parameters or their ranges, whose defaults were others too.
    """
    identity = checkpoint["identity"]["value"]
    models = [
        each
        for each in _contents(identity["estimator"], "dict")
        if each.get("estimator") == "RankMDS"
    ]
    if not models:
        return
    for model in models:
        for name in "power", "weight_power", "blend":
            model[name] = ANY
    identity["space"] = ANY
    checkpoint["trials"] = [
        trial
        for trial in checkpoint["trials"]
        if not str(trial["value"]["params"]["value"].get("model", "RankMDS")).startswith("RankMDS")
    ]


def _unset_search_defaults(params: dict[str, Node]) -> None:
    """Across models, version 2 took these values to mean that the parameter was not set."""
    models = params["estimator"]
    if models is None or isinstance(models, list) or models["type"] == "tuple":
        if params["n_trials"] == 40:
            params["n_trials"] = None
        if params["structures"] == _node("tuple", ["clusteredness", "faithfulness"]):
            params["structures"] = params["combine"] = None


def _from_version_1(node: Node, steps: list[tuple[str, dict[str, Node]]]) -> Node:
    """Version 1 named classes, and held each estimator's attributes as they lay in memory.

    The command line's `steps` were known to the outermost estimator alone, and now are to all.
    """
    if isinstance(node, list):
        return [_from_version_1(item, steps) for item in node]
    if not isinstance(node, dict):
        return node
    kind, content = node["type"], node["value"]
    if not isinstance(content, dict):
        return _node(kind, _from_version_1(content, steps))
    fields = {name: _from_version_1(field, steps) for name, field in content.items()}
    if kind == "Absent":
        return _node("code", fields["name"])
    if kind not in _RECORD_OF_CLASS:
        params, attributes = (dict(fields[key]["value"]) for key in ("params", "fitted"))
        return _estimator(kind, params, attributes, steps)
    if kind == "Reference":
        named = [[name, _node("dict", settings)] for name, settings in steps]
        fields["preparation"] = _node("preparation", {"steps": named})
    if kind == "Trial" and fields["model"] is not None:
        fitted = fields["model"]["value"]["fitted"]
        if fitted["type"] == "map":  # A landmark map stays whole, as another library's would.
            fields |= fitted["value"]
    return _node(_RECORD_OF_CLASS[kind], fields)


def _estimator(
    name: str,
    params: dict[str, Node],
    attributes: dict[str, Node],
    steps: list[tuple[str, dict[str, Node]]],
) -> Node:
    if steps and "metric" in params:
        params["prepare"] = [_as_parameter(*step) for step in steps]
    fitted, reference = None, attributes.get("_reference_")
    if "_placer_" in attributes:
        model, layout = _estimator(name, params, {}, steps), _layout(attributes)
        fitted = _node("map", {"model": model, "reference": reference, "layout": layout})
    elif "_history_" in attributes:
        fitted = _node("history", attributes["_history_"]["value"] | {"reference": reference})
    elif "_landmarks_" in attributes:
        landmarks = attributes["_landmarks_"]
        fitted = _node("landmark_map", {"landmarks": landmarks, "reference": reference})
    public = {key: value for key, value in attributes.items() if not key.startswith("_")}
    fields = {"params": _node("dict", params), "attributes": _node("dict", public)}
    return _node(name, fields | {"fitted": fitted})


def _layout(attributes: dict[str, Node]) -> Node:
    def record(name: str, *fields: str) -> Node:
        if f"{fields[0]}_" not in attributes:
            return None
        return _node(name, {field: attributes[f"{field}_"] for field in fields})

    fields = {
        "placer": attributes["_placer_"],
        "stress": attributes["stress_"],
        "sample": attributes["_sample_"],
        "convergence": record("convergence", "n_iter", "stop_reason", "n_same_map"),
        "axes": record("axes", "eigenvalues", "explained_variance_ratio", "additive_constant"),
    }
    return _node("layout", fields)


def _steps_in(content: Node) -> list[tuple[str, dict[str, Node]]]:
    """Each step that the command line took, with what it learnt, in the order of version 1."""
    found = (each.get("preparation") for each in _contents(content, "Reference"))
    state = dict(next(filter(None, found), {"value": []})["value"])
    learnt = {
        "sqrt": (),
        "wisconsin": ("column_maxima",),
        "standardize": ("means", "deviations"),
        "symmetrize": (),
    }
    steps = [
        (name, {k: state[k] for k in keys}) for name, keys in learnt.items() if state.get(name)
    ]
    if method := state.get("similarity"):
        steps.append(("from_similarity", {"method": method, "maximum": state["maximum"]}))
    return steps


def _as_parameter(name: str, settings: dict[str, Node]) -> Node:
    return _node("tuple", [name, _node("dict", settings)]) if name == "from_similarity" else name


def _contents(node: Node, kind: str) -> Iterator[dict[str, Node]]:
    if isinstance(node, dict) and node.get("type") == kind:
        yield node["value"]
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _contents(child, kind)


def _node(kind: str, content: Node) -> Node:
    return {"type": kind, "value": content}
