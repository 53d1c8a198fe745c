import json

from conftest import BUILD, Program


def test_a_worker_beside_the_program_is_found_by_its_name(tmp_path):
    program = Program(tmp_path, BUILD / "tests/ffnbench-example")
    assert [device["id"] for device in json.loads(program("devices", "--json").stdout)["devices"]] == ["example:0"]
    measured, refused = program.results("--device example --d 48 --batch 3 --cache warm --precision f32,bf16")
    assert (measured["status"], measured["backend"], measured["software"]) == ("ok", "example", True)
    assert 0 < measured["error"] < 1e-5
    assert refused["status"] == "unsupported"
