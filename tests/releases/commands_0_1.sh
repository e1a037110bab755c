# A user's script, written against release 0.1 (commit eb3c060). It must run unchanged under every later release.
# `stored/` holds run folders that the release wrote.
set -eu
gate() { echo "module gate(input a, b, output y); assign y = a $1 b; endmodule"; }
echo "{\"id\": \"gate\", \"prompt\": \"Write gate, with y = a & b.\", \"reference\": \"$(gate '&')\"}" >problems.jsonl
for operator in '&' '|'; do echo "{\"id\": \"gate\", \"completion\": \"$(gate "$operator")\"}"; done >answers.jsonl
gate '|' >gate.v

rtlgym problems problems.jsonl --json | grep '"id": "gate"'
rtlgym grade problems.jsonl answers.jsonl --json --no-cache --jobs 1 --test_coef 2 | head -n 1 | grep '"reward": 2.3'
rtlgym grade problems.jsonl gate.v --id gate --vcd wave.vcd | grep mismatch
test -s wave.vcd
rtlgym audit problems.jsonl --json --mutants 2 --seeds 2 | grep '"usable": true'
rtlgym generate --count 2 --family counter -o counters.jsonl
grep counter-train-0-1 counters.jsonl
rtlgym contamination counters.jsonl problems.jsonl
rtlgym export-problems problems.jsonl --format cvdp -o prompts.jsonl
grep '"user": "Write gate' prompts.jsonl
rtlgym eval problems.jsonl --answers answers.jsonl -o score --json | grep '"pass@1": 0.5'
rtlgym failures score
rtlgym compare stored/format-1-eval stored/format-1-eval
rtlgym failures stored/format-1
rtlgym report stored/format-1 stored/format-1-eval
grep -c format-1-eval stored/format-1/report.html
status=0
rtlgym grade problems.jsonl missing.jsonl || status=$?
test $status = 2
