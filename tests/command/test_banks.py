"""Question banks in each layout, through tests/probes/bank_probe.c."""

import hashlib
import json
import subprocess

import pytest
from conftest import BUILD

QUESTIONS = [
    ['Who said "hi", twice?\nThink.', ["Zoë", "None", "N/A", "1,5"], 1],
    ["2 + 2?", ["4", "3", "2", "1"], 0],
]
FIRST = '"Who said ""hi"", twice?\nThink."'
MMLU = f'{FIRST},Zoë,None,N/A,"1,5",B\n2 + 2?,4,3,2,1,A\n'


def jsonl(make, questions=QUESTIONS):
    return "".join(json.dumps(make(*question)) + "\n" for question in questions)


def arc(labels):
    def make(text, options, answer):
        choices = [{"text": option, "label": labels[i]} for i, option in enumerate(options)]
        return {"question": {"stem": text, "choices": choices}, "answerKey": labels[answer]}

    return make


def arc_hub(labels):
    def make(text, options, answer):
        choices = {"text": options, "label": list(labels[: len(options)])}
        return {"id": "x", "question": text, "choices": choices, "answerKey": labels[answer]}

    return make


SAME = {
    "mmlu": MMLU,
    "mmlu from excel": ("\ufeffQuiz,,,,,,\n\n" + MMLU).replace("\n", "\r\n"),
    "mmlu in utf-16": f"{FIRST}\tZoë\tNone\tN/A\t1,5\tB\n2 + 2?\t4\t3\t2\t1\tA".encode("utf-16"),
    "own": "question,A,B,C,D,answer\n" + MMLU,
    "own, reordered": "Week 3\nCorrect Answer;Option A;option_b;OPTION C;Option D;E;Question;x\n"
    f"(b);Zoë;None;N/A;1,5;;{FIRST};\n4;4;3;2;1;;2 + 2?;easy\n",
    "own, numbered": "question,choice1,choice2,choice3,choice4,answer\n" + MMLU.replace("B", "2"),
    "arc": jsonl(arc("ABCD")),
    "arc, numbers": jsonl(arc("1234")),
    "arc, labels out of order": jsonl(arc("DCBA")),
    "arc from the hub": "\ufeff\n" + jsonl(arc_hub([1, 2, 3, 4])),
    "mmlu from the hub": jsonl(lambda q, o, a: {"question": q, "choices": o, "answer": a}),
}


def probe(path):
    return subprocess.run([BUILD / "tests/bank_probe", path], capture_output=True, text=True)


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "bank").write_bytes(content.encode() if isinstance(content, str) else content)
        return probe(tmp_path / "bank")

    return read


@pytest.mark.parametrize("layout", SAME)
def test_every_layout_gives_the_same_questions_and_checksum(read, layout):
    fields = [field for q, o, a in QUESTIONS for field in (q, *o, "ABCD"[a], "")]
    checksum = hashlib.sha256("".join(f"{field}\0" for field in fields).encode()).hexdigest()
    done = read(SAME[layout])
    assert done.stderr == ""
    assert json.loads(done.stdout) == {"questions": QUESTIONS, "sha256": checksum}


def test_questions_may_have_different_numbers_of_options(read):
    questions = [["a", list("xyz"), 2], ["b", list("vwxyz"), 4]]
    table = "question,a,b,c,d,e,answer\na,x,y,z,,,C\nb,v,w,x,y,z,e\n"
    for content in (table, jsonl(arc("ABCDE"), questions)):
        assert json.loads(read(content).stdout)["questions"] == questions


def test_a_folder_is_one_bank_in_the_order_of_its_names(tmp_path):
    for name in ("b.csv", "a.csv", "README.txt"):
        (tmp_path / name).write_text(f"{name}?,w,x,y,z,A\n")
    assert [q[0] for q in json.loads(probe(tmp_path).stdout)["questions"]] == ["a.csv?", "b.csv?"]


GOOD = "q,w,x,y,z,A\n"
OWN = "question,A,B,C,answer\n"
REFUSED = {
    "bank holds no questions": "",
    "not a question bank": "some prose\n",
    "holds no questions": OWN,
    "line 1: it has 7 cells": "a, b,w,x,y,z,A\n" + GOOD,
    "line 1: the answer '' is not a letter": "q,w,x,y,A\n" + GOOD,
    "line 1: the answer 'Lösung' is not a letter from A to D (with no": "F,a,b,c,d,Lösung\n" + GOOD,
    "line 2: the file ends in the middle": GOOD + "q,w,x",
    "line 2: the answer 'D' is not a letter from A to C": OWN + "q,x,y,z,D\n",
    "line 2: the answer '2' is not a letter": OWN + "q,x,y,z,2\n",
    "line 2: the answer 'x' is not a letter": OWN + "q,x,x,z,x\n",
    "line 2: option B is empty": OWN + "q,x,,z,A\n",
    "line 2: the question is empty": OWN + ",x,y,z,A\n",
    "line 2: a question needs at least two": OWN + "q,x,,,A\n",
    "the number of option A and the text of option B": "question,1,2,answer\nq,2,1,1\n",
    "not from 0": "question,option 0,option 1,option 2,answer\nq,x,y,z,1\n",
    "ten options at most": "question,answer,a,b,k\n",
    "line 2: this is not UTF-8": (GOOD + "café" + GOOD).encode("cp1252"),
    "line 2: each line must hold one whole JSON object": jsonl(arc("ABCD"))[:-9],
    "this is a list": '[{"question": "q"}]',
    'line 1: its "answerKey" or "answer", \'B\', does not name': jsonl(arc("ABBD")),
    "'', does not name": '{"question": "q", "choices": ["x", "y"]}',
    "two to ten": '{"question": "q", "answer": "42"}',
    "line 100001: a bank may hold 100,000": GOOD * 100001,
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_damaged_bank_is_refused_with_its_cause(read, message):
    done = read(REFUSED[message])
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
