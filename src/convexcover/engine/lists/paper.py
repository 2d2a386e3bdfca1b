"""CH1 as Newlands and Webb give it, with a default rule that covers everything."""

import numpy as np

from convexcover.engine.lists.rules import Examples, Rule, count_strays, outside
from convexcover.protocol import BoolArray, Representation


def paper_rules(examples: Examples, shape: Representation, slack: float) -> list[Rule]:
    """Prepend a rule around the errors of the class with the most, for as long as that helps."""

    def rule_around(rows: BoolArray) -> Rule:
        label = examples.classes(rows)[0]
        members = rows & (examples.labels == label)
        region = shape.enclose(examples.points[members])
        return Rule(label, np.flatnonzero(members), region, examples.tally(members) > 0)

    rules = [rule_around(np.ones(len(examples), dtype=bool))]
    wrong = examples.labels != rules[0].label
    while wrong.any():
        rule = rule_around(wrong)
        covered = count_strays(rule.allowed, examples.values) == 0
        covered[covered] = outside(rule.region, examples.points[covered], slack) == 0
        left = np.where(covered, examples.labels != rule.label, wrong)
        if left.sum() >= wrong.sum():
            break
        rules, wrong = [rule, *rules], left
    return rules
