import pytest

from kabal import Game, InputError
from kabal.games.replies import listed_move_in_reply, move_in_reply
from tests.laid_out import laid_out

GPT_OSS = "<|channel|>analysis<|message|>Move: draw\nNo."
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"


def golf():
    """The legal moves are draw, play 5H and play 3C."""
    return Game("golf", 4, ["play 4C"])


def pyramid():
    """The legal moves are draw, pair 7C 6D and pair 7H 6D. The 6C is covered."""
    return laid_out("pyramid", {15: "6C", 21: "7C", 22: "7H"}, waste="6D", stock="2C")


def twins():
    return laid_out("double-pyramid", {21: "6C", 22: "7H"}, waste="6C", stock="2D")


def assert_read(game, reply, move):
    moves = list(map(game.describe, game.legal_actions()))
    assert game.describe(move_in_reply(game, reply)) == move
    assert moves[listed_move_in_reply(moves, reply)] == move


def assert_refused(game, reply, cause):
    with pytest.raises(InputError, match=cause):
        move_in_reply(game, reply)
    with pytest.raises(InputError):
        listed_move_in_reply(list(map(game.describe, game.legal_actions())), reply)


def briefly(text):
    return text[:40] if isinstance(text, str) else None


@pytest.mark.parametrize(
    "reply",
    [
        "5h",
        "[Play the 5♥️].",
        "I could draw, or play 3C.\n\n**Move:** `play 5H`.",
        "I could draw.\r\n**Move**: play 5H\r\n",
        "Not the last move: draw.\n## Final answer:\n- Play 5H",
        "Move: draw\nWait, that wastes the five. My move: play 5H",
        "Answer: I will compare the runs.\nMove: play 5H",
        "Move: play 5H\nAs 5H frees 7S, it is best. I withdraw nothing.",
        '{"reasoning": "It is too early to draw.", "move": "play 5H"}',
        "Move: draw\nNo.\n\\boxed{play 5H} is best",
        "**Final Answer:**\n\\[\n\\boxed{\\text{play 5H}}\n\\]",
        r"\boxed{\text{Move: } \textbf{\text{play}}\ 5H}",
        r"Move: $\boxed{5H}$",
        "To draw is weak. <answer>\nplay 5H\n</answer>",
        "To draw is weak. <answer>Move: play 5H",
        "Move: play 5H<|im_end|>",
        "play 5H</s>",
        "<think>Move: draw</think>play 5H",
        "Move: draw\nNo.</think>\nplay 5H",
        "[THINK]Move: draw\nNo.[/THINK]Move: play 5H",
        "analysisMove: draw\nNo.assistantfinalMove: play 5H",
        f"{GPT_OSS}{FINAL}Move: play 5H<|return|>",
    ],
    ids=briefly,
)
def test_the_last_labelled_answer_is_played_or_else_the_whole_reply(reply):
    assert_read(golf(), reply, "play 5H")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "one move alone"),
        ("Move: 2", "one move alone"),
        ("I will play 5H", "one move alone"),
        ("To draw would be a mistake. Take the five.", "one move alone"),
        ("Move: play 5H or 3C", "one move alone"),
        ("Move: play 5H\nMove: the other one", "one move alone"),
        ("<think>Move: draw</think>I am not sure.", "one move alone"),
        ("Do not remove: 5H", "one move alone"),
        ("Move: Play the 5 of hearts, then draw.", "more than one"),
        ("Worst move: draw\nBest: play 5H", "more than one"),
        ("Move: draw\nNo, 3c.", "more than one"),
        ("Move: draw\nNo, the Five of Hearts.", "more than one"),
        (r"\boxed{5H}, or just draw", "more than one"),
        ("<think>\nMove: play 5H\nWait, I should", "never ends"),
        ("<think>A.</think>Move: draw\n<think>But", "never ends"),
        ("[THINK]Move: play 5H", "never ends"),
        ("analysisFirst.\nMove: play 5H", "never ends"),
        (GPT_OSS, "never ends"),
        (r"Move: draw. No: \boxed{play 5H", "cut off"),
        ("I might draw.\nMove: play 8D", "8D does not go on 4C"),
        ("play 8D " * 10_000, "more than one"),
        (r"\boxed{\text{<|" * 10_000, "cut off"),
    ],
    ids=briefly,
)
def test_any_other_reply_is_refused_with_the_cause(reply, cause):
    assert_refused(golf(), reply, cause)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("Move: pair 7C with 6C", "6C is covered"),
        ("Move: pair 7C to 6C", "one move alone"),
        ("Move: pair 7C (row 7) with 6C (row 6)", "one move alone"),
        ("\\boxed{pair 7C\n6C}", "6C is covered"),
        ("Move: 6D", "could be"),
        ("Move: pair 7C 6D\nOr rather 7H and 6D.", "more than one"),
    ],
)
def test_a_card_is_never_paired_with_another_partner_than_the_replys(reply, cause):
    assert_refused(pyramid(), reply, cause)


def test_a_move_that_is_named_by_its_places_counts_too():
    first, second = "pair 6C 7H (diagonal 1 + diagonal 2)", "pair 7H 6C (diagonal 2 + waste)"
    assert_read(twins(), "Move: 6C 7H (waste)", second)
    assert_refused(twins(), f"Move: {first}\nNo: {second}", "more than one")
    assert golf().describe(move_in_reply(golf(), "Move: play column 3")) == "play 5H"
    with pytest.raises(InputError, match="more than one"):
        move_in_reply(golf(), "Move: draw\nNo, play column 3.")
