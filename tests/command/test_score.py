"""`score` against scripted models, whose right scores are known."""

import csv
import itertools
import json
import os
import re
import signal
import time
from pathlib import Path

import pytest
from mock_llm import DIALECTS
from pytest import approx
from results import check_measured
from scipy import stats
from workings import check_workings

with open(Path(__file__).parents[2] / "data/general.csv", encoding="utf-8") as file:
    BANK = {row["question"]: row[row["answer"]] for row in csv.DictReader(file)}


def asked(body):
    """The question, and the letter of each option."""
    prompt = body["messages"][-1]["content"]
    return prompt.split("\n")[0], {o: k for k, o in re.findall(r"^([A-J])\. (.*)$", prompt, re.M)}


def right_letter(body):
    question, letters = asked(body)
    return letters.get(BANK.get(question, "right"), "B")


def saying(letter):
    return [{letter: -0.1, "Well": -3.0}]


def knows(body):
    return saying(right_letter(body))


def notes(result):
    return {note["code"]: note["text"] for note in result["notes"]}


@pytest.fixture
def score(machine, mock_llm):
    def score(*options, status=0, **script):
        score.server = mock_llm(**{"reply": knows, **script})
        score.done = machine.call(
            "score", "--url", score.server.url, "--idle", "0", "--json", "out.json", *options
        )
        assert score.done.returncode == status, score.done.stderr
        path = machine.folder / "out.json"
        return json.loads(path.read_text()) if path.exists() else None

    return score


@pytest.fixture
def bank(machine):
    def bank(*counts):
        """A question with each number of options. The first is right."""
        rows = [f"Question {i},A,right" + ",wrong" * (k - 1) for i, k in enumerate(counts)]
        (machine.folder / "own.csv").write_text("\n".join(["question,answer,a,b,c,d,e", *rows, ""]))
        return "--bank", "own.csv"

    return bank


def test_always_saying_a_scores_a_quarter_once_and_nothing_rotated(score):
    result = score(reply=lambda body: saying("A"))
    assert (result["accuracy"]["value"], result["single_accuracy"]["value"]) == (0, 0.25)
    assert (result["chance"], result["single_chance"]) == approx((13 / 256, 0.25))
    assert [letter["picked"] for letter in result["letters"]] == [1, 0, 0, 0]
    assert [letter["accuracy"] for letter in result["letters"]] == [1, 0, 0, 0]
    assert result["letter_bias"] == 0.75
    assert result["per_correct"]["value"] is None
    assert "model-written and model-labelled" in score.done.stdout
    interval = stats.binomtest(25, 100).proportion_ci(method="wilson")
    assert [result["single_accuracy"][end] for end in ("low", "high")] == approx(interval)


def test_holding_to_one_option_scores_a_quarter(score, machine):
    rows = [f"q{i},w,x,y,z,{answer}\n" for i, answer in enumerate("ABCD")]
    (machine.folder / "mmlu.csv").write_text("".join(rows))
    result = score("--bank", "mmlu.csv", reply=lambda body: saying(asked(body)[1].get("y", "A")))
    assert (result["accuracy"]["value"], result["letter_bias"]) == (0.25, 0)
    assert [q["picks"] for q in result["questions"]] == ["CBAD"] * 4
    assert [q["correct"] for q in result["questions"]] == [False, False, True, False]


def test_every_way_of_guessing_together_scores_the_chance_level(score, bank):
    guesses = itertools.chain("A", *itertools.product("ABC", repeat=3))
    result = score(*bank(*[3] * 27), reply=lambda body: saying(next(guesses)))
    assert result["accuracy"]["value"] == approx(7 / 27) == result["chance"]


def test_chance_follows_each_questions_options(score, bank):
    result = score(*bank(2, 4, 5))
    assert result["chance"] == approx((1 / 4 + 13 / 256 + 181 / 3125) / 3)
    assert result["single_chance"] == approx((1 / 2 + 1 / 4 + 1 / 5) / 3)
    assert [q["picks"] for q in result["questions"]] == ["AB", "ADCB", "AEDCB"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_scored_and_the_method_is_named(score, dialect):
    result = score("--limit", "3", dialect=dialect)
    assert result["accuracy"]["value"] == 1
    assert [q["id"] for q in result["questions"]] == ["1", "34", "67"]
    generated = dialect == "transformers"
    assert result["method"]["name"] == ("generated" if generated else "logprobs")
    assert ("gives no log-probabilities" in score.done.stdout) == generated
    assert ("may have reused" in score.done.stdout) == (dialect != "llama.cpp")
    off = {"enable_thinking": False, "thinking": False}
    takes_it = dialect in ("llama.cpp", "vllm", "sglang")
    assert score.server.requests[-1].get("chat_template_kwargs") == (off if takes_it else None)


def test_a_letter_below_the_likeliest_token_is_picked_and_noted(score):
    result = score("--limit", "2", reply=lambda b: [{"The": -0.1, " " + right_letter(b): -3.0}])
    assert result["accuracy"]["value"] == 1
    assert "held 5% of" in notes(result)["unlikely-letters"]


def test_with_no_letter_among_the_candidates_the_reply_is_read(score):
    def reply(body):
        return [*saying("Answer"), ": ", right_letter(body)]

    result = score("--limit", "2", "--method", "logprobs", reply=reply)
    assert result["accuracy"]["value"] == 1
    assert "8 of 8" in notes(result)["some-generated"]


def thinks(body):
    return [{"<think>": -0.01, "A": -9.0}, *["The answer is A. "] * 300, "</think>", *knows(body)]


def test_a_reasoning_model_is_never_scored_by_its_first_token(score):
    result = score("--limit", "2", "--think", reply=thinks)
    assert (result["accuracy"]["value"], result["method"]["reasoning"]) == (1, True)
    assert not any("chat_template_kwargs" in body for body in score.server.requests)
    score("--method", "logprobs", reply=thinks, status=1)
    assert "reasons before it answers" in score.done.stderr


def test_nor_is_one_whose_reasoning_was_opened_by_its_template(score):
    result = score("--limit", "1", reply=lambda b: [{"Okay": -0.01, "A": -9.0}, *thinks(b)[1:]])
    assert (result["accuracy"]["value"], result["method"]["name"]) == (1, "generated")


def test_a_reply_that_ran_out_of_tokens_widens_the_interval(score, bank):
    def reply(body):
        return knows(body) if asked(body)[0].endswith("0") else thinks(body)

    result = score(*bank(4, 4), "--max-tokens", "20", reply=reply)
    assert [q["picks"] for q in result["questions"]] == ["ADCB", "????"]
    assert (result["accuracy"]["value"], result["accuracy"]["high"]) == (0.5, 1)
    assert "Raise --max-tokens" in notes(result)["cut-replies"]


def test_a_model_that_names_no_letter_has_no_accuracy(score):
    result = score("--limit", "2", reply=lambda body: ["The answer is B"], reasoning=True)
    assert result["accuracy"]["kind"] == "missing"
    assert "no reply named a letter" in score.done.stdout


@pytest.mark.parametrize("fault", [500, "error", "abort", "html"])
def test_a_failed_request_is_not_a_wrong_answer(score, bank, fault):
    result = score(*bank(4, 4, 4), faults={6: fault})
    assert [q["correct"] for q in result["questions"]] == [True, None, True]
    assert (result["accuracy"]["value"], result["scored"], result["failed"]) == (1, 2, 1)
    assert result["questions"][1]["error"] in notes(result)["failed-questions"]


def test_a_busy_server_is_asked_again(score, bank):
    result = score(*bank(4), faults={2: 429, 3: 503})
    assert (result["correct"], result["failed"]) == (1, 0)


@pytest.mark.parametrize("dialect", ["llama.cpp", "ollama"])
def test_a_question_longer_than_the_context_is_left_out(score, machine, dialect):
    (machine.folder / "b.csv").write_text("long " * 99 + ",right,x,y,z,A\nq,right,x,y,z,A\n")
    result = score("--bank", "b.csv", dialect=dialect, context=64)
    assert [q["correct"] for q in result["questions"]] == [None, True]
    assert "context" in result["questions"][0]["error"]


def test_a_server_that_keeps_failing_ends_the_run_and_loses_nothing(score):
    result = score("--quiet", faults=dict.fromkeys(range(9, 99), 500), status=1)
    assert (result["status"], result["scored"], result["failed"]) == ("failed", 2, 3)
    assert "first 5 of 100" in notes(result)["part-of-bank"]
    assert "scripted refusal" in score.done.stderr


def test_ctrl_c_keeps_the_finished_questions(machine, mock_llm):
    server = mock_llm(reply=knows, faults={11: "stall"})
    with machine.start("score", "--url", server.url, "--idle", "0") as process:
        machine.wait_until(lambda: len(server.requests) == 12)
        process.send_signal(signal.SIGINT)
        assert "2 of 100 questions" in process.communicate()[0]
    assert process.returncode == -signal.SIGINT
    result = machine.json("show")
    assert (result["status"], result["correct"], result["failed"]) == ("interrupted", 2, 0)


def test_a_kill_keeps_the_answers_that_were_recorded(machine, mock_llm):
    def reply(body):
        time.sleep(1.05 if len(server.requests) == 1 + 4 * 12 else 0)
        return knows(body)

    machine.add_gpus(100)
    server = mock_llm(reply=reply, faults={1 + 4 * 12: "stall"})
    with machine.start("score", "--url", server.url, "--idle", "0") as process:
        machine.wait_until(lambda: len(server.requests) == 2 + 4 * 12)
        process.kill()
    machine.wait_until(lambda: list(machine.runs.glob("*/run.json")))
    result = machine.json("show")
    assert (result["status"], result["correct"], len(result["questions"])) == (
        "interrupted",
        12,
        12,
    )
    assert "first 12 of 100" in notes(result)["unfinished"]
    assert result["per_correct"]["kind"] == "missing"


@pytest.mark.parametrize(("once", "rotated"), [(5, 3), (16, 14), (19, 19)])
def test_the_published_accuracies_of_one_asking_and_of_four(score, machine, once, rotated):
    """Yatawara, "Inside the Machine": 25% and 15%, 80% and 70%, 95% and 95% of 20 questions."""

    def reply(body):
        number = int(asked(body)[0]) if asked(body)[0].isdigit() else 0
        if number < once:
            return knows(body) if number < rotated else saying("A")
        return saying("B" if right_letter(body) == "A" else "A")

    machine.add_gpus(100)
    rows = "".join(f"{i},right,b,c,d,A\n" for i in range(20))
    result = score(
        "--bank", machine.write("b.csv", "question,A,B,C,D,answer\n" + rows), reply=reply
    )
    assert result["single_accuracy"]["value"] == approx(once / 20)
    assert result["accuracy"]["value"] == approx(rotated / 20)
    check_workings(machine.json("show", "--explain"))
    assert (
        f"accuracy = correct / scored = {rotated} / 20" in machine.call("show", "--explain").stdout
    )


def test_energy_per_correct_answer_is_that_of_the_questions(score, bank, machine):
    def reply(body):
        time.sleep(0.03)
        return knows(body) if asked(body)[0][-1] in "01" else saying("A")

    machine.add_gpus(100, tick_s=0)
    result = score(*bank(4, 4, 4, 4, 4), reply=reply)
    (region,) = result["regions"]
    assert (region["name"], region["units"], result["correct"]) == ("questions", 5, 2)
    check_measured(result["per_correct"], 100 * region["duration_s"] / 2)
    assert result["per_correct"]["boundary"] == ["gpu-board"]
    narrowed = machine.json("show", "--boundary", "dram")
    assert narrowed["per_correct"]["kind"] == "missing"
    assert narrowed["accuracy"] == result["accuracy"]


def test_the_trace_alone_gives_the_same_result(score, bank, machine):
    result = score(*bank(*[2] * 101))
    (machine.runs / result["id"] / "run.json").unlink()
    assert machine.json("show") == result
    assert len(result["questions"]) == 101


@pytest.mark.parametrize("requests", [3, 7])
def test_the_answers_outlive_the_meter(machine, mock_llm, requests):
    def reply(body):
        if len(server.requests) == requests:
            meter = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
            os.kill(int(meter), signal.SIGKILL)
        return knows(body)

    server = mock_llm(reply=reply)
    with machine.start("score", "--url", server.url, "--idle", "0", "--limit", "2") as process:
        assert "100.0%" in process.communicate()[0]
    result = machine.json("show")
    assert (result["correct"], len(result["questions"]), len(result["servers"])) == (2, 2, 1)
    assert "unfinished" not in notes(result)


def test_the_result_is_stored_under_the_models_name(score, machine):
    result = score("--limit", "2")
    assert (result["kind"], result["name"]) == ("score", "tiny")
    assert machine.json("show", "tiny") == result
    assert machine.call("show").stdout == score.done.stdout
    assert machine.json("list")["runs"][0]["kind"] == "score"


def test_options_that_rotation_changes_are_noted(score, machine):
    rows = ["q,w,x,y,All of the above,D", "q,w,x,y,Both A and B,D", "q,w,x,y,Salt and pepper,D"]
    (machine.folder / "b.csv").write_text("\n".join(rows))
    assert "2 of 3" in notes(score("--bank", "b.csv"))["order-matters"]


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--bank", "absent.csv"], 1, "absent.csv: No such file"),
        (["--method", "best"], 2, "auto, logprobs or generated"),
        (["--limit", "0"], 2, "--limit"),
        (["--model", "a", "--model", "b"], 2, "one server and one model"),
        (["bank.csv"], 2, "--bank FILE"),
    ],
)
def test_a_mistake_is_refused_before_the_server_is_asked(score, machine, options, status, message):
    score(*options, status=status)
    assert message in score.done.stderr
    assert not score.server.paths and not machine.runs.exists()
