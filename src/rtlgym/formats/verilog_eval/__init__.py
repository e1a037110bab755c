"""VerilogEval's layouts: v2's folders, which other benchmarks use too, and v1's JSON Lines.

The testbench runs the reference beside the design and counts the differences itself. Only the stimulus is kept.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel
from pyslang.syntax import SyntaxKind as K

from rtlgym.errors import InputError
from rtlgym.formats.files import at_line, read_jsonl, read_text
from rtlgym.formats.verilog_eval.special_cases import special_case, without_number
from rtlgym.formats.verilog_eval.surroundings import borrowed_macros, modules_in, supplied_modules
from rtlgym.problem import DESIGN, PROBE, TESTBENCH, CheckKind, OfficialTest, Problem
from rtlgym.verilog.names import rename
from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.syntax import Edit, Node, Source, find_all


class _Row(BaseModel):
    task_id: str
    prompt: str
    canonical_solution: str
    test: str


class _Description(BaseModel):
    task_id: str
    detail_description: str


def is_v2(folder: Path) -> bool:
    return any(folder.glob("*_ref.sv")) or any(folder.glob("*_test.sv"))


def read_v2(folder: Path) -> Iterator[Problem]:
    names = {
        path.name.rpartition("_")[0] for end in ("prompt.txt", "ref.sv", "test.sv") for path in folder.glob(f"*_{end}")
    }
    for name in sorted(name for name in names if not name.startswith(".")):
        interface, test = folder / f"{name}_ifc.txt", folder / f"{name}_test.sv"
        prompt, testbench = read_text(folder / f"{name}_prompt.txt"), read_text(test)
        model = read_text(folder / f"{name}_ref.sv")
        reference = rename(model, {"RefModule": "TopModule"})
        header = read_text(interface) if interface.exists() else None
        try:
            problem = _problem(name, prompt, "TopModule", header, reference, testbench, "RefModule")
        except InputError as error:
            raise InputError(f"{test}: {error}") from error
        yield replace(problem, official=_official("verilog-eval-v2", test.name, testbench, {f"{name}_ref.sv": model}))


def is_v1(row: dict[str, object]) -> bool:
    return "task_id" in row and "canonical_solution" in row


def read_v1(path: Path) -> Iterator[Problem]:
    descriptions = _descriptions(path)
    for number, fields in read_jsonl(path):
        with at_line(path, number):
            row = _Row.model_validate(fields)
            if row.task_id not in descriptions:
                raise InputError(f"{row.task_id} has no description")
            prompt = f"{descriptions[row.task_id].strip()}\n\n{row.prompt}"
            reference = row.prompt + row.canonical_solution
            problem = _problem(row.task_id, prompt, "top_module", row.prompt, reference, row.test, "reference_module")
        problem = replace(problem, official=_official("verilog-eval-v1", TESTBENCH, row.test, {}))
        yield _reset_first(problem) if _is_machine(path) and special_case(row.task_id).seldom_reset else problem


def _is_machine(path: Path) -> bool:
    return "machine" in path.name.lower()


def _reset_first(problem: Problem) -> Problem:
    source = Source(problem.hidden[TESTBENCH])
    ports = find_all(source.root, K.ImplicitAnsiPort)
    edits = [source.after(port, " = 1") for port in ports if source.text(port).split() == ["output", "logic", "reset"]]
    repaired = replace(problem, hidden={TESTBENCH: source.edited(edits)}, repairs=(*problem.repairs, "reset-first"))
    return repaired if edits else problem


def _descriptions(path: Path) -> dict[str, str]:
    """The problems' words, which v1 keeps in a second file: beside the first, or in `../descriptions`."""
    name = f"VerilogDescription_{'Machine' if _is_machine(path) else 'Human'}.jsonl"
    folders = (path.parent, path.resolve().parent.parent / "descriptions")
    for file in (folder / f"{name}{end}" for folder in folders for end in ("", ".gz")):
        if file.exists():
            descriptions = {}
            for number, fields in read_jsonl(file):
                with at_line(file, number):
                    description = _Description.model_validate(fields)
                descriptions[description.task_id] = description.detail_description
            return descriptions
    raise InputError(f"{path}: VerilogEval v1 keeps its prompts in {name}; put that file beside this one")


def _problem(name: str, prompt: str, top: str, header: str | None, reference: str, test: str, model: str) -> Problem:
    source = Source(test)
    supplied = supplied_modules(prompt, reference, top)
    macros = borrowed_macros("\n".join([reference, *supplied.values()]), source)
    reference = _as_an_answer(reference, top, supplied, macros)
    design = Source(reference)
    instances = {node.type.valueText: node for node in find_all(source.root, K.HierarchyInstantiation)}
    if top not in instances or model not in instances or top not in design.units():
        raise InputError(f"not a VerilogEval problem: the testbench must instantiate {top} and {model}")
    module, ports, case = instances[top].parent, declared_directions(design.units()[top]), special_case(name)
    repairs = {
        "no-waveform-dump": [source.replace(block, "") for block in _initial_blocks(module, "$dumpvars")],
        "no-watchdog": [source.replace(block, "") for block in _initial_blocks(module, "$finish")],
        "port-names": _port_names(source, instances[top], ports),
    }
    judging = [member for member in module.members if member.kind in (K.AlwaysBlock, K.FinalBlock)]
    judging += [instances[model], *(unit for unit_name, unit in source.units().items() if unit_name == model)]
    edits = [source.replace(node, "") for node in judging] + [source.replace(instances[top].type, PROBE)]
    return Problem(
        id=name,
        prompt=prompt,
        check=CheckKind.TRACE,
        top=top,
        header=header,
        context={f"{module}.sv": text for module, text in supplied.items()},
        reference={DESIGN: reference},
        defines=tuple(f"{macro}={value}" for macro, value in macros.items()),
        hidden={TESTBENCH: source.edited([*edits, *(edit for group in repairs.values() for edit in group)])},
        repairs=tuple(repair for repair, group in repairs.items() if group),
        family=_family(name),
        input_limits=case.limits_under(prompt),
        prompt_fault=case.fault_of(prompt),
        unsupported="it has an inout port, which a trace cannot compare" if "inout" in ports.values() else None,
    )


def _as_an_answer(reference: str, top: str, supplied: dict[str, str], macros: dict[str, str]) -> str:
    """The reference as the benchmark's own test would take it: compiled before the testbench, and beside its own file.

    So it brings the macros and the supplied modules that it would lack, and does not define a module a second time.
    """
    own = modules_in(reference)
    for name in supplied.keys() & own.keys():
        reference = reference.replace(own[name], "")
    reference = rename(reference, {name: f"{top}_{name}" for name in own.keys() - supplied.keys() - {top}})
    definitions = "".join(f"`define {name} {value}\n" for name, value in macros.items())
    return definitions + reference + "".join(f"\n\n{text}\n" for name, text in supplied.items() if name not in own)


def _official(rule: str, name: str, test: str, others: dict[str, str]) -> OfficialTest:
    """The benchmark was made for Icarus 12. Its `$dumpvars` names a signal before its declaration, which 13 refuses."""
    source = Source(test)
    calls = (call for call in find_all(source.root, K.InvocationExpression) if source.text(call.left) == "$dumpvars")
    edits = [source.replace(call, "") for call in calls]
    return OfficialTest(rule, {name: source.edited(edits), **others}, ("no-waveform-dump",) if edits else ())


def _family(name: str) -> str:
    """What the variants of one design share: an exam question's number, or else the name's first word."""
    found = re.match(r".*_q\d+|review2015|count|edge|vector|gates|[a-z]+", without_number(name))
    return found[0] if found else without_number(name)


def _initial_blocks(module: Node, task: str) -> list[Node]:
    blocks = [member for member in module.members if member.kind == K.InitialBlock]
    return [block for block in blocks if task in _system_names(block)]


def _system_names(block: Node) -> set[str]:
    return {name.systemIdentifier.valueText for name in find_all(block, K.SystemName)}


def _port_names(source: Source, instance: Node, ports: dict[str, str]) -> list[Edit]:
    """Where the testbench names ports that the reference lacks, give it the reference's, in order."""
    connections = find_all(instance, K.NamedPortConnection)
    unknown = [connection for connection in connections if connection.expr and connection.name.valueText not in ports]
    connected = {connection.name.valueText for connection in connections}
    missing = [port for port in ports if port not in connected]
    return [source.replace(connection.name, port) for connection, port in zip(unknown, missing, strict=False)]
