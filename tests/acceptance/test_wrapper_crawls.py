import json

LAMPS = [
    {"name": f"{word} desk lamp", "colour": colour, "maker": maker, "price": f"${price}"}
    for word, colour, maker, price in [
        ("Alder", "Moss", "Brightside", 41),
        ("Birch", "Rust", "Glowworks", 58),
        ("Cedar", "Slate", "Halo", 63),
        ("Damson", "Cream", "Wick", 27),
        ("Elder", "Ochre", "Beacon", 95),
    ]
]


def detail(lamp, order=("colour", "maker")):
    return f"<h1>{lamp['name']}</h1><div class=facts>{''.join(f'<p>{lamp[name]}</p>' for name in order)}</div>"


def listing(lamps, price="<b>{}</b>"):
    cards = (
        f"<li><a href='/{n}'>{lamp['name']}</a> <span>In stock, sent today</span> {price.format(lamp['price'])}</li>"
        for n, lamp in enumerate(lamps)
    )
    return f"<h1>Lamps</h1><ul>{''.join(cards)}</ul>"


def test_a_crawl_reads_by_wrappers_and_repairs_them_from_stored_values(workspace, serve):
    site = serve({"/": listing(LAMPS)} | {f"/{n}": detail(lamp) for n, lamp in enumerate(LAMPS)})
    examples = [
        {"url": f"{site.url}{n}", "html": detail(lamp), "fields": {k: lamp[k] for k in ("name", "colour", "maker")}}
        for n, lamp in enumerate(LAMPS[:2])
    ]
    examples.append({"url": site.url, "html": site.pages["/"], "records": [{"price": "$41"}, {"price": "$58"}]})
    workspace.run("learn", "kb/lamps", workspace.write("examples.jsonl", examples))

    def crawl(status=0):
        log = workspace.crawl("text_ads", site.url, kb="kb/lamps", status=status).stderr
        return log, workspace.rows("select name, colour, maker, price from lamps order by name")

    assert crawl()[1] == LAMPS

    # Two columns of plain words change places, which nothing but the stored values can show.
    site.pages |= {f"/{n}": detail(lamp, ("maker", "colour")) for n, lamp in enumerate(LAMPS)}
    site.pages["/"] = listing(LAMPS, "<em>{}</em>")
    log, rows = crawl()
    assert rows == LAMPS
    assert "the wrapper of colour no longer gives the stored values; repaired" in log
    assert "the wrapper of price finds nothing; repaired" in log
    remembered = workspace.rows("select value from site_memory where kind like 'model %'")
    assert json.loads(remembered[0]["value"])["repairs"]["detail"]["maker"]["repaired"]

    log, rows = crawl()
    assert rows == LAMPS and "repaired" not in log

    site.pages |= {f"/{n}": detail(lamp, ("colour",)) for n, lamp in enumerate(LAMPS)}
    log, rows = crawl(status=1)
    assert "the wrapper of maker no longer gives the stored values, and cannot be repaired" in log
    assert [row["colour"] for row in rows] == [lamp["colour"] for lamp in LAMPS]
    assert all(row["maker"] in (None, lamp["maker"]) for row, lamp in zip(rows, LAMPS, strict=True))
