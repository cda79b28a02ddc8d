"""A Scrapy spider without selectors. It finds the records by itself, and keeps finding them after a redesign."""

from pathlib import Path

import scrapy

import monitor


class ResultsSpider(scrapy.Spider):
    name = "results"
    url = ""
    keyword = ""
    wrapper = "results.toml"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        if Path(self.wrapper).exists():
            extractor = monitor.Extractor.load(self.wrapper)
        else:
            extractor = monitor.discover(response.text, response.url, self.keyword)
        result = monitor.repair(extractor, response.text, response.url, self.keyword)
        self.logger.info("%s %s", result.status, result.message)
        result.extractor.save(self.wrapper)
        yield from result.records
