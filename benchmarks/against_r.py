"""Compare causalsat with R's dagitty and lavaan: python benchmarks/against_r.py RSCRIPT

Both sides read random texts, and what causalsat writes of random models. Where both read a text they must find the same
nodes, edges and numbers, and R must read all that causalsat writes. The exit code is 1 if they disagree.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations
from pathlib import Path

import numpy as np

from causalsat import InputError
from causalsat.formats.graphs import read_diagram, write_diagram
from causalsat.formats.graphs.diagram import Diagram

R = """
suppressMessages({library(dagitty); library(lavaan)})
moments <- function(data) list(names = names(data), matrix = unname(cov(data)))
with_dagitty <- function(case) {
  g <- dagitty(case$text)
  e <- dagitty:::.edgeAttributes(g, "beta")
  list(nodes = names(g), latents = latents(g),
       edges = if (nrow(e)) data.frame(u = e$v, mark = e$e, v = e$w, number = as.double(as.character(e$a))),
       covariance = if (case$simulate) moments(simulateSEM(g, N = 50, standardized = FALSE, empirical = TRUE)))
}
with_lavaan <- function(case) {
  observed <- lavNames(lavaanify(case$text), "ov")
  S <- diag(length(observed)) + 0.2
  dimnames(S) <- list(observed, observed)
  # lavaan's default matrices have no place for some chains of covariances, and it then asks for RAM.
  table_in <- function(representation) parTable(
    sem(case$text, sample.cov = S, sample.nobs = 100, do.fit = FALSE, representation = representation))
  p <- tryCatch(table_in("LISREL"), error = function(e) if (grepl("RAM", e$message)) table_in("RAM") else stop(e))
  p <- p[p$op %in% c("=~", "~", "~~"), ]
  p$number <- ifelse(p$free == 0, p$ustart, NA)
  drawn <- if (case$simulate) simulateData(case$text, sample.nobs = 50, empirical = TRUE) * sqrt(49 / 50)
  list(nodes = unique(c(p$lhs, p$rhs, observed)), latents = unique(p$lhs[p$op == "=~"]),
       edges = data.frame(u = p$lhs, mark = p$op, v = p$rhs, number = p$number, stated = p$user == 1),
       covariance = if (case$simulate) moments(drawn))
}
files <- commandArgs(TRUE)
answers <- lapply(jsonlite::read_json(files[1]), function(case) tryCatch(
  suppressWarnings(get(paste0("with_", case$form))(case)), error = function(e) list(error = conditionMessage(e))))
jsonlite::write_json(answers, files[2], digits = NA, null = "null")
"""
NAMES = ["a", "b2", "x_1", "v.w", "on", "edge", "dag", "group", "c", "e", "T", "pi", "x1e"]
ODD = ["mood score", "p44/42", 'a"b', "a\\b", "a\\\\b", "c\\", "1", "-x", "é", "{", "a->b", " a", "a\tb", "_x", ".y"]
ODD += ["node", "graph", "Node", "toString", "if", "NA", "Inf"]
NUMBERS = [Fraction(n, d) for n in (1, -1) for d in (4, 5, 6, 7, 10, 10**6)]


def random_model(rng):
    names = rng.sample(NAMES + ODD * (rng.random() < 0.3), rng.randint(2, 6))
    kind, diagram = rng.choice(["dag", "mixed", "numbers", "some numbers", "measurement", "latents"]), Diagram()
    latents = names[: len(names) // 2] if kind in ("measurement", "latents") else []

    def number():
        return rng.choice(NUMBERS + [None] * 9 * (kind != "numbers")) if "numbers" in kind else None

    for name in names:
        diagram.node(name, latent=name in latents, variance=rng.choice([1, 2, "4/3"]) if "numbers" in kind else None)
    for u, v in (combinations if kind in ("dag", "measurement") else permutations)(names, 2):
        if rng.random() < 0.35 and (kind != "measurement" or u in latents):
            diagram.edge(u, "->", v, number())
        if rng.random() < 0.2 and kind not in ("dag", "measurement") and u < v:
            diagram.edge(u, "<->", v, number())
    return diagram


def random_dagitty(rng):
    def pick(usual, unusual):
        return rng.choice(unusual if rng.random() < 0.08 else usual)

    def name():
        return pick([*NAMES, '"x y"', r'"a\"b"', r'"a\\b"', "1"], ["a-b", "graph", "node", "é", '"p" + "q"', "-c"])

    def group():
        return rng.choice([name()] * 4 + [f"{{{name()} {name()}}}", f"{{ {name()} -> {name()} }}"])

    def statement():
        mark = pick(["->", " -> ", "<-", " <-> "], [" -- ", " @-> ", " - "])
        node = pick(["latent", "u", "exposure", 'o,pos="1,2"', 'label="l"', "adjusted"], ["Latent", "s", "latent=0"])
        edge = pick(["beta=.3", 'beta="-0.2"', "beta=-.1", 'pos="1,1"', 'beta="1e-2"'], ["beta=1e-2", "dir=both"])
        chain = f"{group()}{mark}{group()}" + rng.choice(["", "", f" -> {group()}"])
        return rng.choice(
            [chain, chain, f"{chain} [{edge}]", f"{name()} [{node}]", 'bb="0,0,1,1"', "graph [rank=same]"]
        )

    if rng.random() < 0.25:
        names = rng.sample(["a", "b2", "c", "d", "x%20y", "dag", "E"], 4)
        lists = [" ".join(rng.sample(names, rng.randint(2, 3))) + rng.choice(["", " @1,2"]) for _ in range(3)]
        matrix = [" ".join(str(int(u != v and rng.random() < 0.4)) for v in names) for u in names]
        nodes = [f"{x} {rng.choice('11UEOA')}{rng.choice(['', ' @0.1,0.2'])}" for x in names]
        return "\n".join([*nodes, "", *rng.choice([lists, matrix])]) + "\n"
    body = rng.choice([" ", "\n", "; ", "\r\n"]).join(statement() for _ in range(rng.randint(1, 4)))
    return rng.choice(["dag {%s}", "dag{\n%s\n}\n", "DAG g { %s }", "pdag { %s }", "%s\n"]) % body


def random_lavaan(rng):
    numbers = ["0.3*", "-.2*", "(-0.1)*", "1e-1*", "0.02e+1*", "c(0)*", "0*", "(1/7)*", "1/6*", "fixed(0.1)*"]
    others = [""] * 20 + ["NA*", "k*", "start(1)*", "0.5?", 'label("m")*', "lower(0)*", "n*0.1*"]
    strange = ["-", "c(1,2)*", "pi*", "2*3*", 'equal("a~b")*', "a:", "a "]
    modifiers, latents = rng.choice([(numbers, ""), (numbers + others, ""), (numbers + others, "fgh")])

    def term(name):
        return rng.choice(strange if rng.random() < 0.02 else modifiers) + name

    def formula():
        left, other, *right = rng.sample([*"abcdexyz", *latents], rng.randint(3, 5))
        terms = rng.choice([" + ", "+", " +\n ", "\n + ", " + # note\n"]).join(map(term, right))
        usual = [f"{left} ~ {terms}"] * 5 + [f"{left} + {other} ~ {terms}", f"{left} ~~ {term(other)}", f"{left} ~ 1"]
        rare = [f"{left} ~~ 2*{left}", "k == 0", "k > 0", "q := 2*k", f"{left} | t1", f"{left} <~ {terms}"]
        return rng.choice(rare if rng.random() < 0.1 else usual)

    lines = [f"{h} =~ {' + '.join(map(term, rng.sample('abcdexyz', rng.randint(1, 3))))}" for h in latents]
    return rng.choice(["\n", "; ", " ! note\n\n"]).join(lines + [formula() for _ in range(rng.randint(1, 3))])


def is_numeric(diagram):
    numbers = [*diagram.directed.values(), *diagram.confounded.values()]
    return bool(numbers) and None not in numbers and not any(diagram.nodes.values())


def covariance(diagram, names):
    effects, errors = np.eye(len(names)), np.diag([float(diagram.variances.get(name, 1)) for name in names])
    for (u, v), number in diagram.directed.items():
        effects[names.index(v), names.index(u)] = -number
    for (u, v), number in diagram.confounded.items():
        errors[names.index(u), names.index(v)] = errors[names.index(v), names.index(u)] = number
    return np.linalg.inv(effects) @ errors @ np.linalg.inv(effects).T


def difference(case, ours, answer):
    """What R read otherwise than we did, if anything."""
    theirs, only_scales = Diagram(), case["form"] == "lavaan" and answer["latents"]
    for name in answer["nodes"]:
        theirs.node(name, latent=name in (answer["latents"] or ()))
    # Of a model with all its numbers, we read what simulateData does. What we write means the same to sem too.
    by_default = case["written"] or not case["simulate"]
    for edge in answer["edges"] or ():
        if edge["u"] != edge["v"] and (by_default or edge.get("stated", True)):
            mark = {"=~": "->", "~": "<-", "~~": "<->"}.get(edge["mark"], edge["mark"])
            theirs.edge(edge["u"], mark, edge["v"], None if only_scales and edge.get("number") else edge.get("number"))
        elif edge["mark"] == "~~" and case["written"]:
            variance = float(ours.variances.get(edge["u"], 1)) if ours.has_numbers else np.nan
            if not np.isclose(edge.get("number", np.nan), variance, equal_nan=True):
                return f"the variance of {edge['u']}"
    if theirs.without_numbers() != ours.without_numbers():
        return f"the graph: {theirs}"
    for own, other in (ours.directed, theirs.directed), (ours.confounded, theirs.confounded):
        for edge in own:
            if not np.isclose(float(own[edge] or 0), float(other[edge] or 0), rtol=1e-12, atol=0):
                return f"the number of {edge}"
    drawn = answer["covariance"]
    return "the covariances" if drawn and not np.allclose(covariance(ours, drawn["names"]), drawn["matrix"]) else None


def cases(rng, count, tally):
    for form, random_text in ("dagitty", random_dagitty), ("lavaan", random_lavaan):
        for written in [True, False] * count:
            try:
                text = write_diagram(random_model(rng), form) if written else random_text(rng)
                ours = read_diagram(text, form)
            except InputError:
                tally[form, "written" if written else "read", "refused here"] += 1
            else:
                # Without eps, dagitty scales the variances in a way that our models do not.
                simulate = is_numeric(ours) and (written or form == "lavaan")
                yield {"form": form, "text": text, "written": written, "simulate": simulate}, ours


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rscript", help="the path of an Rscript that has dagitty and lavaan")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=300, help="of texts, and of models, for each format")
    arguments, tally = parser.parse_args(), Counter()
    found = list(cases(random.Random(arguments.seed), arguments.count, tally))
    with tempfile.TemporaryDirectory() as folder:
        script, asked, answered = (Path(folder, name) for name in ("read.R", "cases.json", "answers.json"))
        script.write_text(R)
        asked.write_text(json.dumps([case for case, _ in found]))
        subprocess.run([arguments.rscript, script, asked, answered], check=True, stdout=subprocess.DEVNULL)
        answers = json.loads(answered.read_text(encoding="utf-8"))
    for (case, ours), answer in zip(found, answers, strict=True):
        wrong = (case["written"] and answer["error"]) if "error" in answer else difference(case, ours, answer)
        outcome = "DISAGREE" if wrong else "refused by R" if "error" in answer else "agree"
        tally[case["form"], "written" if case["written"] else "read", outcome] += 1
        if wrong:
            print(f"{case['text']}\n  here: {ours}\n  in R: {wrong}\n")
    for key, count in sorted(tally.items()):
        print(f"{count:5}", *key)
    return any("DISAGREE" in key for key in tally)


if __name__ == "__main__":
    sys.exit(main())
