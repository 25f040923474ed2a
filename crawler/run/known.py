"""The ads that the database holds of one site, by their links. All of the site's start URLs share it."""

from functools import cached_property

from crawler.store.database import Table, timestamp
from crawler.store.identity import IS_FIRST, KEY, ad_and_place, id_of_part, key_of_row, link_id, record_id
from crawler.store.layout import AD, IN_COLUMN, Row
from learner.read.ad import Ad
from learner.read.link_identity import Link, LinkIndex, LinkRule

RECALLED_DAYS = 90  # An ad that has been gone for longer is known by its id alone.


class KnownAds:
    def __init__(self, table: Table, site: str, rule: LinkRule) -> None:
        self.rule, self._table, self._site = rule, table, site
        # The keys of the ads that a start URL has taken on in this run.
        self.taken: set[str] = set()

    @cached_property
    def links(self) -> LinkIndex:
        card = f"coalesce(json_extract({AD}, '$.card.text'), '')"
        rows = self._table.store.query(
            f"""select {KEY} as key, url, iif({card} = '{IN_COLUMN}', text, {card}) as card
            from {self._table.sql_name} where site = ? and not linkless and {IS_FIRST}
            and coalesce(gone_at > ?, true) order by last_seen, first_seen desc""",
            self._site,
            timestamp(RECALLED_DAYS),
        )
        return LinkIndex(self.rule, (Link(**row, is_tonights=False) for row in rows))

    def keys_of(self, ads: list[Ad], *, adding: bool = True) -> list[str]:
        """For the ads of one listing page. An ad that is stored gets its row's key, however its link has varied."""
        shown = {number: Link(ad.link, ad.card.text) for number, ad in enumerate(ads) if ad.link}
        if shown:
            self.links.learn(list(shown.values()))
        for link in shown.values():
            known = self.links.find(link) or self.links.renamed(link)
            link.key = known.key if known else link_id(self._site, self.links.address(link))
            if adding:
                self.links.add(link)
        contents = (ad.card.cells if ad.card.is_table_row else ad.card.text for ad in ads)
        return [shown[n].key if n in shown else record_id(self._site, None, each) for n, each in enumerate(contents)]

    def unite_doubles(self) -> None:
        """Both rows then answer to one key, so that neither is taken for gone."""
        if doubles := {key: kept for key, kept in self.links.doubles().items() if key not in self.taken}:
            listed = f"select id, {KEY} as key from {self._table.sql_name} where site = ? and gone_at is null"
            for row in self._table.store.query(listed, self._site):
                ad, place = ad_and_place(row["key"])
                if ad in doubles:
                    self._table.update(row["id"], {"alias": id_of_part(doubles[ad], place)}, {"alias": None})

    def key_at(self, url: str) -> str | None:
        known = self.links.find(Link(url, ""))
        return known.key if known else None

    def rows(self, keys: list[str]) -> dict[str, Row]:
        return {key_of_row(row): row for row in self._table.known_as(keys)} if keys else {}
