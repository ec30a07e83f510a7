import re

import pytest
from oracles import shared

from examples import road_network, sliding_puzzle


def test_the_8_puzzle_compares_two_heuristics(capsys):
    sliding_puzzle.main([])
    pattern = r"8-puzzle, (.*): 26 moves, ([\d,]+) expanded"
    found = re.findall(pattern, capsys.readouterr().out)
    expanded = {name: int(count.replace(",", "")) for name, count in found}
    assert expanded["Manhattan distance"] < expanded["misplaced tiles"] / 10


def test_an_unsolvable_board_is_refused():
    with pytest.raises(ValueError, match="cannot be solved"):
        sliding_puzzle.solve(bytes([0, 2, 1, 3]), sliding_puzzle.misplaced_tiles)


def test_korfs_boards_at_their_published_lengths():
    boards = sliding_puzzle.read_boards(shared("graphs/korf100.txt"))
    patterns = sliding_puzzle.pattern_databases()
    expanded = {}
    for number in 12, 42, 55, 79, 85:
        length, board = boards[number]
        result = sliding_puzzle.solve(board, patterns)
        assert result.cost == len(result.path) - 1 == length
        expanded[number] = result.expanded
    # Manhattan distance is slow, so it gets only the board on which it comes closest.
    plain = sliding_puzzle.solve(boards[79][1], sliding_puzzle.manhattan_distance(16))
    assert plain.cost == boards[79][0]
    assert expanded[79] <= plain.expanded / 10


def test_the_road_network_gives_one_cost_by_every_method(capsys, tmp_path):
    road_network.main([])
    trips = dict(re.findall(r"(\w+): \d+ to \d+ costs ([\d.]+)", capsys.readouterr().out))
    assert list(trips) == ["bidirectional", "landmarks", "hierarchy"]
    assert len(set(trips.values())) == 1
    (tmp_path / "roads.gr").write_text("c a comment\np sp 2 2\na 0 1 7\na 1 0 7\n")
    road_network.main([str(tmp_path / "roads.gr")])
    assert capsys.readouterr().out.count("costs 7.0") == 3
