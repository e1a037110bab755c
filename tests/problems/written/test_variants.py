from rtlgym.problems.families._choices import SeededRandom
from rtlgym.problems.written.variants import new_names, renamed, resized


def test_renaming_spares_literals_contractions_and_longer_words():
    prompt, reference = renamed("b is 1'b 0 if it's s, 'b' or s_n.", "assign b = s; // b", {"b": "B", "s": "S"})
    assert (prompt, reference) == ("B is 1'b 0 if it's S, 'B' or s_n.", "assign B = S; // b")


def test_a_new_name_holds_the_old_one_and_is_never_taken():
    for seed in range(200):
        names = new_names("half_sum", ["a", "rst_n", "rstN"], "half_sum A a a_1 rst_n rstN", SeededRandom(str(seed)))
        assert all(old.replace("_", "").lower() in new.replace("_", "").lower() for old, new in names.items())
        assert len({"A", "a_1", *names.values()}) == 2 + len(names)


def test_resizing_changes_the_width_and_its_range_alone():
    assert resized("8-bit d[7:0] of add8 is 8'd1", 8, 7) == "7-bit d[6:0] of add8 is 7'd1"
