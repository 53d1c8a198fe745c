import json

import pytest

SMALL = {"model_type": "llama", "hidden_size": 8, "intermediate_size": 24}
EXPERTS = {
    **SMALL,
    "model_type": "deepseek_v3",
    "moe_intermediate_size": 4,
    "n_routed_experts": 16,
    "num_experts_per_tok": 2,
}


def save(path, config):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(config))


def planned(program, *args, **options):
    cases = json.loads(program("plan", "--json", "--batch", "1", *args, **options).stdout)["results"]
    return [(case["model"], case["hidden"]) for case in cases]


def cache_in(hub, revisions):
    """Lays out Acme/Tiny as huggingface_hub does, with a width for each revision."""
    repository = hub / "models--Acme--Tiny"
    for revision, hidden in revisions.items():
        save(repository / f"blobs/{hidden}", {**SMALL, "intermediate_size": hidden})
        (repository / "snapshots" / revision).mkdir(parents=True)
        (repository / "snapshots" / revision / "config.json").symlink_to(f"../../blobs/{hidden}")
    return repository


def test_every_listed_name_can_be_planned(fake):
    rows = fake("models").stdout.split("\n\n")[0].splitlines()[1:]
    names = [row.split()[0] for row in rows]
    assert [name for name, _ in planned(fake, "--model", ",".join(names))] == names


def test_a_name_does_not_depend_on_where_the_file_lies(fake):
    save(fake.folder / "My Model/config.json", SMALL)
    for path in ["My Model", "./My Model/", "My Model/config.json", fake.folder / "My Model/."]:
        assert planned(fake, "--model", path) == [("My Model", 24)]
    assert planned(fake, "--model=~/My Model", env={"HOME": str(fake.folder)}) == [("My Model", 24)]
    save(fake.folder / "v1,5.json", SMALL)
    assert planned(fake, "--model", "v1,5.json") == [("v1,5", 24)]


def test_two_different_models_cannot_share_a_name(fake):
    save(fake.folder / "a/final/config.json", SMALL)
    save(fake.folder / "b/final/config.json", EXPERTS)
    assert 'both be named "final"' in fake("plan", "--model", "a/final,b/final", code=2).stderr


def test_a_scenario_finds_the_configs_beside_it(fake):
    save(fake.folder / "study/small.json", SMALL)
    (fake.folder / "study/sweep.toml").write_text('model = ["small.json", "gpt2"]')
    assert planned(fake, "study/sweep.toml") == [("small", 24), ("gpt2", 3072)]


@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("HF_HUB_CACHE", ""),
        ("HF_HOME", "hub"),
        ("XDG_CACHE_HOME", "huggingface/hub"),
        ("HOME", ".cache/huggingface/hub"),
    ],
)
def test_a_repository_is_found_in_the_cache(fake, tmp_path, variable, below):
    repository = cache_in(tmp_path / "cache" / below, {"old": 16, "new": 32})
    env = {variable: str(tmp_path / "cache")}
    assert "2 revisions" in fake("plan", "--model", "Acme/Tiny", env=env, code=2).stderr
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("new")
    assert planned(fake, "--model", "acme/tiny", env=env) == [("Acme/Tiny", 32)]
    assert planned(fake, "--model", repository / "snapshots/old/config.json") == [("Acme/Tiny", 16)]


def test_what_is_missing_is_named(fake, tmp_path):
    (cache_in(tmp_path, {"only": 16}) / "blobs/16").unlink()
    env = {"HF_HUB_CACHE": str(tmp_path)}
    for value, message in [
        ("Acme/Tiny", "links to ../../blobs/16, which is missing"),
        ("Acme/Other", "nothing is downloaded"),
        ("Qwen/Qwen3-8B", 'did you mean "qwen3-8b"?'),
        (".", "holds no config.json"),
    ]:
        assert message in fake("plan", "--model", value, env=env, code=2).stderr


def test_each_part_is_a_case_and_show_filters_by_model(fake):
    save(fake.folder / "moe.json", EXPERTS)
    save(fake.folder / "small.json", SMALL)
    records = fake.results("--model moe.json,small.json --batch 1 --cache warm --device fake:0")
    assert [(r["model"], r["part"], r["hidden"], r["experts"], r["experts_per_token"]) for r in records] == [
        ("moe", "dense", 24, 16, 2),
        ("moe", "expert", 4, 16, 2),
        ("moe", "shared", 4, 16, 2),
        ("small", "dense", 24, None, None),
    ]
    (fake.folder / "moe.json").unlink()
    text = fake("show", "out", "--model", "moe").stdout
    assert "2 of 16" in text
    assert "not the routed layer" in text
    assert "small" not in text
    assert fake("show", "out", "--model", "moe.json").stdout == text
    assert "routed layer" not in fake("show", "out", "--model", "small").stdout
    assert "no result matches" in fake("show", "out", "--model", "gpt2", code=2).stderr
