AD = {"id": "a1", "text": "2004 Toyota Camry auto $3500", "fields": {"make": "toyota", "year": 2005}}


def test_extract_repeats_the_id_and_gives_evidence(workspace):
    (line,) = workspace.lines("extract", "kb/cars", workspace.write("ads.jsonl", [AD]))
    assert (line["id"], line["fields"]["transmission"], line["fields"]["style"]) == ("a1", "automatic", None)
    assert (line["evidence"]["price"]["span"], line["evidence"]["price"]["currency"]) == ([23, 28], "$")


def test_a_bad_line_is_named_and_the_rest_is_read(workspace):
    done = workspace.run("extract", "kb/cars", "-", stdin='{"text": "Kia Rio"}\n{oops\n{"text": "Fiat"}\n', status=1)
    assert len(done.stdout.splitlines()) == 2
    assert done.stderr.startswith("error: -:2: ")


def test_learn_creates_a_kb(workspace):
    workspace.run("learn", "kb/boats", workspace.write("t.csv", "Builder,Length\nHallberg,31 ft\nCatalina,27 ft\n"))
    (line,) = workspace.lines("extract", "kb/boats", "-", stdin="Tidy Catalina, 30 ft, new sails")
    assert line["fields"] == {"builder": "Catalina", "length": 30}


def test_evaluate_lists_misses_and_figures(workspace):
    miss, *_, total = workspace.lines("evaluate", "kb/cars", workspace.write("ads.jsonl", [AD]))
    assert miss == {"miss": "a1", "field": "year", "wanted": 2005, "given": [2004]}
    assert (total["precision"], total["recall"]) == (50, 50)


def test_explain_says_why_rivals_and_empty_fields_lost(workspace):
    lines = workspace.lines("explain", "kb/cars", "Kia Rio. Spent $900 on tyres, asking $4,000")
    outcomes = {(line["field"], line.get("value")): line["outcome"] for line in lines}
    assert outcomes["price", 4000] == "chosen"
    assert outcomes["price", 900] == "lost to a rival"
    assert outcomes["style", None] == "no frame matched"


def test_learning_gives_the_same_files_in_every_process(workspace, monkeypatch):
    cars = ["Toyota Camry", "Honda Jazz", "Ford Zephyrion", "Kia Rio"]
    ads = [
        {"text": f"{1990 + n % 30} {cars[n % 4]}, {n + 50},000 km, spent ${n + 200}. Asking ${n + 20}00"}
        | ({"fields": {"price": 100 * (n + 20), "colour": cars[n % 4].split()[1]}} if n % 5 == 0 else {})
        for n in range(80)
    ]
    learned = []
    for seed, lines in enumerate([ads, ads[::-1]]):
        monkeypatch.setenv("PYTHONHASHSEED", str(seed))
        workspace.run("learn", "kb/cars", workspace.write("ads.jsonl", lines))
        files = (workspace.path / "kb/cars/learned").rglob("*.*")
        learned.append({file.name: file.read_text() for file in files})
    assert learned[0] == learned[1]
