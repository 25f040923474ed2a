ADS = [
    ("2004 Toyota Camry", "Automatic, one owner, 180,000 km. Asking $3,500."),
    ("2011 Honda Jazz", "Manual hatch with new tyres, $7,200 or near offer."),
    ("2008 Ford Focus, $2,900", ""),
    ("2015 Mazda 3", "Serviced on time, never smoked in, yours for $11,000."),
    ("2013 Kia Rio", "Cheap to run and easy to park. The price is $5,400."),
]


def old_design(title, body):
    return f"<div class=ad><h1>{title}</h1><p>Finance from $99 a week</p><div class=text>{body}</div></div>"


def new_design(title, body):
    return f"<p>Try our app</p><main><h2>{title}</h2><p>Insure it today</p><section id=s>{body}</section></main>"


def board(numbers, design):
    links = "".join(f"<li><a href=/ad/{n}>{ADS[n][0]}</a>" for n in numbers)
    return {"/": f"<ul>{links}</ul>"} | {f"/ad/{n}": design(*ADS[n]) for n in numbers}


def text(n):
    return "\n".join(ADS[n]).strip()


def test_content_answers_each_page_in_order(workspace):
    pages = [{"id": n, "url": f"https://s{n % 2}.example/{n}", "html": old_design(*ADS[n // 2])} for n in range(8)]
    lines = workspace.lines("content", workspace.write("pages.jsonl", pages), "--html")
    assert [(line["id"], line["text"]) for line in lines] == [(n, text(n // 2)) for n in range(8)]
    assert lines[0]["html"] == f"<h1>{ADS[0][0]}</h1><div>{ADS[0][1]}</div>"


def test_content_names_what_it_cannot_read_and_goes_on(workspace):
    deep = "".join(f"<div class={'x' * (n % 50 + 1)}{chr(97 + n // 50 % 26)}>" for n in range(3000)) + "</div>" * 3000
    lines = [{"id": "t", "text": "No page"}, {"id": "deep", "html": deep}, {"id": "empty", "html": ""}]
    lines.append({"id": "good", "html": "<h1>Kia Rio</h1>"})
    done = workspace.run("content", workspace.write("mixed.jsonl", lines), "--method", "LSA", status=1)
    assert done.stdout.splitlines() == ['{"id":"empty","text":""}', '{"id":"good","text":"Kia Rio"}']
    assert "t: not a web page" in done.stderr
    assert "deep: " in done.stderr


def test_a_crawl_remembers_the_template_and_follows_a_redesign(workspace, serve):
    def stored(n):
        (row,) = workspace.rows(f"select * from cars where url like '%/ad/{n}'")
        return row

    site = serve(board(range(4), old_design))
    workspace.crawl("text_ads", site.url)
    assert [stored(n)["text"] for n in range(4)] == [text(n) for n in range(4)]
    assert stored(0)["html"] == f"<h1>{ADS[0][0]}</h1><div>{ADS[0][1]}</div>"

    # The other ads are gone, so only one detail page is there to learn from.
    site.pages.update(board(range(5), old_design) | {f"/ad/{n}": 404 for n in range(4)})
    workspace.crawl("text_ads", site.url, status=1)
    assert (stored(4)["text"], stored(4)["price"]) == (text(4), 5400)

    site.pages.update(board(range(5), new_design))
    workspace.crawl("text_ads", site.url)
    assert [stored(n)["text"] for n in range(5)] == [text(n) for n in range(5)]


def test_the_job_samples_run_the_whole_chain(workspace):
    workspace.crawl("text_ads", kb="kb/jobs")
    rows = workspace.rows(
        "select title, company, location, salary, salary_period, contract_type from jobs order by url"
    )
    assert [tuple(row.values()) for row in rows] == [
        ("Senior Python Developer", "Harbourlight Software", "Bristol, England", 62000, "year", "permanent"),
        ("Warehouse Supervisor", "Northfield Freight", "Denver, CO", 29, "hour", "full-time"),
        ("Data Analyst", "Lindenweg Energy", "Berlin, Germany", 2600, "month", "part-time"),
        ("Front-End Engineer", "Maple Atlas", "Toronto, Canada", None, None, "contract"),
    ]
    workspace.crawl("tabular", kb="kb/jobs")
    (row,) = workspace.rows("select company, salary, contract_type from jobs where title = 'Dental Nurse'")
    assert tuple(row.values()) == ("Brightwell Clinics", 19, "part-time")
