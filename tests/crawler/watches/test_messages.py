from hypothesis import given
from hypothesis import strategies as st

from crawler.store.layout import TableLayout
from crawler.store.timeline import Stage
from crawler.watches.messages import MAX_DIGESTS, Alert, alert_of, messages


def test_crawled_text_mentions_nobody_and_adds_no_line(shipped):
    title = "Kia @everyone <!channel> [bank](http://x.test)\nPicture: \x1b[2J"
    row = {"title": title, "url": "http://a.test/1 @here\n", "image": "https://a.test/1@2x.jpg", "num_doors": 4}
    text = alert_of("new", TableLayout(shipped["cars"].fields), row).text
    assert not [active for active in ("@everyone", "@here", "<!", "](", "\x1b") if active in text]
    assert text.splitlines()[1:] == ["num doors 4", "http://a.test/1%20%40here%0A", "Picture: https://a.test/1@2x.jpg"]


@given(st.lists(st.integers(0, 300), max_size=60), st.integers(100, 3000))
def test_each_ad_is_listed_or_counted_in_a_few_messages(sizes, room):
    alerts = [Alert("new", f"ad{n}.", ["x" * size], Stage("", None, {})) for n, size in enumerate(sizes)]
    sent = list(messages("watch", alerts, room))
    assert len(sent) <= MAX_DIGESTS
    assert sum(message.size for message in sent) == len(alerts)
    missing = sum(not any(alert.text in message.body for message in sent) for alert in alerts)
    assert not missing or f"And {missing} more" in sent[-1].body
