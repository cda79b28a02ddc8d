BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'recordmon','first_tables','2027-01-02 15:39:41.220067+00:00');
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    check_id INTEGER NOT NULL REFERENCES checks (id),
    kind TEXT NOT NULL,
    record_id INTEGER NOT NULL REFERENCES records (id),
    fields TEXT,
    repeated INTEGER NOT NULL,
    withdrawn_at TEXT
);
INSERT INTO "changes" VALUES(1,'shop','java',2,'changed',9,'{"price":{"before":8.55,"after":1.5}}',0,NULL);
CREATE TABLE checks (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    started_at TEXT NOT NULL,
    seconds REAL NOT NULL,
    status TEXT NOT NULL,
    message TEXT,
    records INTEGER NOT NULL,
    complete INTEGER NOT NULL,
    version_id INTEGER REFERENCES versions (id),
    report TEXT
);
INSERT INTO "checks" VALUES(1,'shop','java','2027-01-02T15:39:41.342Z',0.015,'ok',NULL,8,1,1,NULL);
INSERT INTO "checks" VALUES(2,'shop','java','2027-01-02T15:39:41.369Z',0.013,'ok',NULL,8,1,1,'shop-20270102-153941-changes.html');
INSERT INTO "checks" VALUES(3,'shop','java','2027-01-02T15:39:41.408Z',0.04,'broken','The record selector matched nothing.',0,0,1,NULL);
CREATE TABLE incidents (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    status TEXT NOT NULL,
    message TEXT,
    opened_at TEXT NOT NULL,
    in_a_row INTEGER NOT NULL DEFAULT 0,
    ran_dry INTEGER NOT NULL DEFAULT 0,
    told TEXT,
    alerts INTEGER NOT NULL DEFAULT 0,
    alerted_at TEXT,
    report TEXT,
    closed_at TEXT
);
INSERT INTO "incidents" VALUES(1,'shop','java','broken','The record selector matched nothing.','2027-01-02T15:39:41.478Z',1,0,'broken',1,'2027-01-02T15:39:41.479Z','shop-20270102-153941-proposal.html',NULL);
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    site TEXT NOT NULL,
    version_id INTEGER REFERENCES versions (id),
    created_at TEXT NOT NULL,
    due_at TEXT,
    alert TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT
);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    saved_at TEXT NOT NULL,
    url TEXT NOT NULL,
    html TEXT NOT NULL
);
INSERT INTO "pages" VALUES(1,'2027-01-02T15:39:41.448Z','http://shop.example/search?q=java','<!doctype html><html><head><title>Books</title></head><body>
    <header class="top"><nav><a href="/">Home</a> <a href="/new">New books</a> <a href="/help">Help</a></nav></header>
    <div id="content"><section class="grid"><article class="card"><a href="/book/35988"><h3 class="name">Mastering Java at Work</h3></a>
<div class="meta"><p class="writer">Fernside Institute</p><p class="cost">$1.50</p></div></article>
<article class="card"><a href="/book/51664"><h3 class="name">Mastering Java Step by Step</h3></a>
<div class="meta"><p class="writer">Dunmore Collective</p><p class="cost">$5.50</p></div></article>
<article class="card"><a href="/book/83184"><h3 class="name">Practical Java Unbound</h3></a>
<div class="meta"><p class="writer">Greystone Collective</p><p class="cost">$74.93</p></div></article>
<article class="card"><a href="/book/57011"><h3 class="name">The Art of Java Unbound</h3></a>
<div class="meta"><p class="writer">Harbour Collective</p><p class="cost">$77.81</p></div></article>
<article class="card"><a href="/book/47074"><h3 class="name">Notes on Java Revisited</h3></a>
<div class="meta"><p class="writer">Ivy Lane Institute</p><p class="cost">$48.28</p></div></article>
<article class="card"><a href="/book/98234"><h3 class="name">Mastering Java and Its Uses</h3></a>
<div class="meta"><p class="writer">Fernside Press</p><p class="cost">$84.95</p></div></article>
<article class="card"><a href="/book/32809"><h3 class="name">The Art of Java for Beginners</h3></a>
<div class="meta"><p class="writer">Ivy Lane Collective</p><p class="cost">$41.25</p></div></article>
<article class="card"><a href="/book/38922"><h3 class="name">Mastering Java for Beginners</h3></a>
<div class="meta"><p class="writer">Birchwood Institute</p><p class="cost">$71.93</p></div></article></section></div>
    <footer class="bottom"><ul><li><a href="/about">About this shop</a></li><li><a href="/terms">Terms of sale</a></li>
    <li><a href="/privacy">Privacy notice</a></li></ul></footer></body></html>');
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL,
    raw TEXT,
    notes TEXT,
    version_id INTEGER NOT NULL REFERENCES versions (id),
    check_id INTEGER NOT NULL REFERENCES checks (id),
    replaces INTEGER REFERENCES records (id),
    ended_check_id INTEGER REFERENCES checks (id),
    misses INTEGER NOT NULL DEFAULT 0,
    in_view INTEGER NOT NULL DEFAULT 1,
    withdrawn_at TEXT
);
INSERT INTO "records" VALUES(1,'shop','java','Mastering Java at Work','{"title":"Mastering Java at Work","url":"http://shop.example/book/35988","author":"Fernside Institute","price":8.55}','{"url":"/book/35988","price":"$8.55"}',NULL,1,1,NULL,2,0,1,NULL);
INSERT INTO "records" VALUES(2,'shop','java','Mastering Java Step by Step','{"title":"Mastering Java Step by Step","url":"http://shop.example/book/51664","author":"Dunmore Collective","price":5.5}','{"url":"/book/51664","price":"$5.50"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(3,'shop','java','Practical Java Unbound','{"title":"Practical Java Unbound","url":"http://shop.example/book/83184","author":"Greystone Collective","price":74.93}','{"url":"/book/83184","price":"$74.93"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(4,'shop','java','The Art of Java Unbound','{"title":"The Art of Java Unbound","url":"http://shop.example/book/57011","author":"Harbour Collective","price":77.81}','{"url":"/book/57011","price":"$77.81"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(5,'shop','java','Notes on Java Revisited','{"title":"Notes on Java Revisited","url":"http://shop.example/book/47074","author":"Ivy Lane Institute","price":48.28}','{"url":"/book/47074","price":"$48.28"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(6,'shop','java','Mastering Java and Its Uses','{"title":"Mastering Java and Its Uses","url":"http://shop.example/book/98234","author":"Fernside Press","price":84.95}','{"url":"/book/98234","price":"$84.95"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(7,'shop','java','The Art of Java for Beginners','{"title":"The Art of Java for Beginners","url":"http://shop.example/book/32809","author":"Ivy Lane Collective","price":41.25}','{"url":"/book/32809","price":"$41.25"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(8,'shop','java','Mastering Java for Beginners','{"title":"Mastering Java for Beginners","url":"http://shop.example/book/38922","author":"Birchwood Institute","price":71.93}','{"url":"/book/38922","price":"$71.93"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(9,'shop','java','Mastering Java at Work','{"title":"Mastering Java at Work","url":"http://shop.example/book/35988","author":"Fernside Institute","price":1.5}','{"url":"/book/35988","price":"$1.50"}',NULL,1,2,1,NULL,0,1,NULL);
CREATE TABLE repairs (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    created_at TEXT NOT NULL,
    outcome TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 1,
    problems TEXT NOT NULL,
    confidence REAL,
    threshold REAL NOT NULL,
    similarity REAL,
    scores TEXT,
    wrapper TEXT,
    signatures TEXT,
    from_version_id INTEGER NOT NULL REFERENCES versions (id),
    to_version_id INTEGER REFERENCES versions (id),
    page_id INTEGER REFERENCES pages (id) ON DELETE SET NULL,
    report TEXT
);
INSERT INTO "repairs" VALUES(1,'shop','java','2027-01-02T15:39:41.448Z','proposed',1,'["The record selector matched nothing."]',9.97181109725772896191e-01,0.75,0.195075,'{"list":0.9999999022321211,"fields":{"title":{"chance":0.9999930985174572,"similarity":0.195075,"alternatives":[["Mastering Java at Work Fernside Institute $1.50","Mastering Java Step by Step Dunmore Collective $5.50","Practical Java Unbound Greystone Collective $74.93"]]},"author":{"chance":0.9998044001365686,"similarity":0.39015,"alternatives":[["Mastering Java at Work Fernside Institute $1.50","Mastering Java Step by Step Dunmore Collective $5.50","Practical Java Unbound Greystone Collective $74.93"]]},"price":{"chance":0.999143412872428,"similarity":0.7,"alternatives":[]},"url":{"chance":0.9999802706009024,"similarity":0.195075,"alternatives":[]}}}','# Our wrapper.
record = { css = "article.card" }  # one for each book

[fields]
title = ".//h3"  # the full title
url = { xpath = ".//a/@href", type = "url" }
author = { css = "p.writer" }
price = { css = "p.cost", type = "price" }

[[fallback]]
record = "//li[@class=''result'']"

[fallback.fields]
title = ".//h2/a"
url = { xpath = ".//h2/a/@href", type = "url" }
author = { css = ".author" }
price = { css = ".price", type = "price" }
','[{"record":"descendant-or-self::article[@class and contains(@class, ''card'') and contains(concat('' '', normalize-space(@class), '' ''), '' card '')]","fields":{"title":{"selector":{"xpath":".//h3"},"profile":{"rows":8,"values":8,"traits":{"length":3.257,"link_length":3.257,"word_count":1.485,"distinct":1.0,"heading":1.0,"keyword":1.0,"link":1.0,"capitals":0.14,"spread":0.104},"shapes":{"Aa $":1.0,"Aa Aa":1.0,"^ Aa":1.0,"Aa a":0.875,"a Aa":0.875},"markup":{"name":1.0},"path":{"=h3":1.0,"@":1.0,"a":1.0,"h3":1.0,"h3<a":1.0},"after":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125},"words":{"java":1.0,"mast":0.5,"art":0.25,"begi":0.25,"for":0.25,"of":0.25,"the":0.25,"unbo":0.25,"and":0.125,"at":0.125,"by":0.125,"its":0.125,"note":0.125,"on":0.125,"prac":0.125,"revi":0.125,"step":0.125,"uses":0.125,"work":0.125}},"tree":["article",["card"],[["a",[],[["h3",["name"],[]]]],["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]]]],"places":[4209169629],"known":["Mastering Java at Work","Mastering Java Step by Step","Practical Java Unbound","The Art of Java Unbound","Notes on Java Revisited","Mastering Java and Its Uses","The Art of Java for Beginners","Mastering Java for Beginners"]},"url":{"selector":{"xpath":".//a/@href","type":"url"},"profile":{"rows":8,"values":8,"traits":{"link_length":3.257,"length":2.485,"address":1.0,"attribute":1.0,"distinct":1.0,"heading":1.0,"link":1.0,"parts":0.693,"digits":0.455,"punctuation":0.182},"shapes":{"/ 99999":1.0,"/ a":1.0,"99999 $":1.0,"^ /":1.0,"a /":1.0},"markup":{"name":1.0},"path":{"=a":1.0,"@href":1.0,"a":1.0},"before":{"java":1.0,"mast":0.5,"art":0.25,"begi":0.25,"for":0.25,"of":0.25,"the":0.25,"unbo":0.25,"and":0.125,"at":0.125,"by":0.125,"its":0.125,"note":0.125,"on":0.125,"prac":0.125,"revi":0.125,"step":0.125,"uses":0.125,"work":0.125},"words":{"book":1.0}},"tree":["article",["card"],[["a",[],[["h3",["name"],[]]]],["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]]]],"places":[666440169],"known":["/book/35988","/book/51664","/book/83184","/book/57011","/book/47074","/book/98234","/book/32809","/book/38922"]},"author":{"selector":{"css":"p.writer"},"profile":{"rows":8,"values":8,"traits":{"length":2.94,"distinct":1.0,"word_count":0.795,"position":0.494,"capitals":0.126,"spread":0.094},"shapes":{"Aa $":1.0,"Aa Aa":1.0,"^ Aa":1.0},"markup":{"writ":1.0},"context":{"meta":1.0},"path":{"=p":1.0,"@":1.0,"div":1.0,"p":1.0,"p<div":1.0},"words":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125}},"tree":["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]],"places":[2018112346],"known":["Fernside Institute","Dunmore Collective","Greystone Collective","Harbour Collective","Ivy Lane Institute","Fernside Press","Ivy Lane Collective","Birchwood Institute"]},"price":{"selector":{"css":"p.cost","type":"price"},"profile":{"rows":8,"values":8,"traits":{"length":1.907,"distinct":1.0,"price":1.0,"position":0.889,"digits":0.65,"punctuation":0.35,"spread":0.067},"shapes":{". 99":1.0,"99 $":1.0,"^ $":1.0,"$ 99":0.75,"99 .":0.75,"$ 9":0.25,"9 .":0.25},"markup":{"cost":1.0},"context":{"meta":1.0},"path":{"=p":1.0,"@":1.0,"div":1.0,"p":1.0,"p<div":1.0},"before":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125}},"tree":["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]],"places":[451906143],"known":["$1.50","$5.50","$74.93","$77.81","$48.28","$84.95","$41.25","$71.93"]}},"checks":1,"most":8,"fewest":8,"size":3.947,"trees":[["article",["card"],[["a",[],[["h3",["name"],[]]]],["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]]]]],"markup":{"<article":1.0,"card":1.0},"context":{"cont":1.0,"grid":1.0},"places":[229944739],"container_tag":"section","containers":[1510751429],"frame":[782766937,1865219139,2561946788],"furniture":[2346321302,3521422318,3389543672,2830496658,748343532,1646533023,1372729557]}]',1,NULL,1,'shop-20270102-153941-proposal.html');
CREATE TABLE searches (
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    check_id INTEGER NOT NULL REFERENCES checks (id),
    records INTEGER,
    version_id INTEGER REFERENCES versions (id),
    page_size INTEGER,
    layout TEXT,
    scope TEXT,
    baseline_checks INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (site, keyword)
);
INSERT INTO "searches" VALUES('shop','java',3,8,1,NULL,'{"record":{"xpath":"//li[@class=''result'']"},"fields":{"title":{"xpath":".//h2/a"},"url":{"xpath":".//h2/a/@href","type":"url"},"author":{"css":".author"},"price":{"css":".price","type":"price"}}}','8a635a3b',0);
CREATE TABLE signatures (
    version_id INTEGER PRIMARY KEY REFERENCES versions (id),
    updated_at TEXT NOT NULL,
    layouts TEXT NOT NULL
);
INSERT INTO "signatures" VALUES(1,'2027-01-02T15:39:41.381Z','[{"record":"//li[@class=''result'']","fields":{"title":{"selector":{"xpath":".//h2/a"},"profile":{"rows":16,"values":16,"traits":{"length":3.257,"link_length":3.257,"word_count":1.485,"distinct":1.0,"heading":1.0,"keyword":1.0,"link":1.0,"capitals":0.14,"spread":0.104},"shapes":{"Aa $":1.0,"Aa Aa":1.0,"^ Aa":1.0,"Aa a":0.875,"a Aa":0.875},"path":{"=a":1.0,"@":1.0,"a":1.0,"a<h2":1.0,"h2":1.0},"after":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125},"words":{"java":1.0,"mast":0.5,"art":0.25,"begi":0.25,"for":0.25,"of":0.25,"the":0.25,"unbo":0.25,"and":0.125,"at":0.125,"by":0.125,"its":0.125,"note":0.125,"on":0.125,"prac":0.125,"revi":0.125,"step":0.125,"uses":0.125,"work":0.125}},"tree":["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]],"places":[1059334451],"known":["Mastering Java at Work","Mastering Java Step by Step","Practical Java Unbound","The Art of Java Unbound","Notes on Java Revisited","Mastering Java and Its Uses","The Art of Java for Beginners","Mastering Java for Beginners"]},"url":{"selector":{"xpath":".//h2/a/@href","type":"url"},"profile":{"rows":16,"values":16,"traits":{"link_length":3.257,"length":2.485,"address":1.0,"attribute":1.0,"distinct":1.0,"heading":1.0,"link":1.0,"digits":0.455,"punctuation":0.182},"shapes":{"/ 99999":1.0,"/ a":1.0,"99999 $":1.0,"^ /":1.0,"a /":1.0},"path":{"=a":1.0,"@href":1.0,"a":1.0,"a<h2":1.0,"h2":1.0},"before":{"java":1.0,"mast":0.5,"art":0.25,"begi":0.25,"for":0.25,"of":0.25,"the":0.25,"unbo":0.25,"and":0.125,"at":0.125,"by":0.125,"its":0.125,"note":0.125,"on":0.125,"prac":0.125,"revi":0.125,"step":0.125,"uses":0.125,"work":0.125},"words":{"book":1.0}},"tree":["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]],"places":[1059334451],"known":["/book/35988","/book/51664","/book/83184","/book/57011","/book/47074","/book/98234","/book/32809","/book/38922"]},"author":{"selector":{"css":".author"},"profile":{"rows":16,"values":16,"traits":{"length":2.94,"distinct":1.0,"word_count":0.795,"position":0.494,"capitals":0.126,"spread":0.094},"shapes":{"Aa $":1.0,"Aa Aa":1.0,"^ Aa":1.0},"markup":{"auth":1.0},"path":{"=span":1.0,"@":1.0,"span":1.0},"before":{"java":1.0,"mast":0.5,"art":0.25,"begi":0.25,"for":0.25,"of":0.25,"the":0.25,"unbo":0.25,"and":0.125,"at":0.125,"by":0.125,"its":0.125,"note":0.125,"on":0.125,"prac":0.125,"revi":0.125,"step":0.125,"uses":0.125,"work":0.125},"words":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125}},"tree":["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]],"places":[2846990247],"known":["Fernside Institute","Dunmore Collective","Greystone Collective","Harbour Collective","Ivy Lane Institute","Fernside Press","Ivy Lane Collective","Birchwood Institute"]},"price":{"selector":{"css":".price","type":"price"},"profile":{"rows":16,"values":16,"traits":{"length":1.907,"distinct":1.0,"price":1.0,"position":0.889,"digits":0.65,"punctuation":0.35,"spread":0.067},"shapes":{". 99":1.0,"99 $":1.0,"^ $":1.0,"$ 99":0.75,"99 .":0.75,"$ 9":0.25,"9 .":0.25},"markup":{"pric":1.0},"path":{"=span":1.0,"@":1.0,"span":1.0},"before":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125}},"tree":["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]],"places":[3924302320],"known":["$1.50","$5.50","$74.93","$77.81","$48.28","$84.95","$41.25","$71.93","$8.55"]}},"checks":2,"most":8,"fewest":8,"size":3.947,"trees":[["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]]],"markup":{"<li":1.0,"resu":1.0},"context":{"cont":1.0,"resu":1.0},"places":[370772497],"container_tag":"ul","containers":[399843841],"frame":[782766937,2561946788],"furniture":[2346321302,3521422318,3389543672,2830496658,748343532,1646533023,1372729557]}]');
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    number INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    cause TEXT NOT NULL,
    wrapper TEXT NOT NULL,
    restores INTEGER,
    report TEXT,
    written INTEGER NOT NULL DEFAULT 1,
    verified_at TEXT,
    undone_at TEXT,
    UNIQUE (site, number)
);
INSERT INTO "versions" VALUES(1,'shop',1,'2027-01-02T15:39:41.337Z','edited by hand','# Our wrapper.
record = "//li[@class=''result'']"  # one for each book

[fields]
title = ".//h2/a"  # the full title
url = { xpath = ".//h2/a/@href", type = "url" }
author = { css = ".author" }
price = { css = ".price", type = "price" }
',NULL,NULL,1,'2027-01-02T15:39:41.356Z',NULL);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX checks_of_site ON checks (site);
CREATE INDEX records_in_view ON records (site, keyword, in_view)
    WHERE ended_check_id IS NULL AND withdrawn_at IS NULL;
CREATE INDEX records_by_name ON records (site, name) WHERE ended_check_id IS NULL AND withdrawn_at IS NULL;
CREATE INDEX changes_of_site ON changes (site);
CREATE INDEX repairs_of_version ON repairs (from_version_id);
CREATE UNIQUE INDEX open_incidents ON incidents (site, keyword) WHERE closed_at IS NULL;
CREATE VIEW current_records AS
    SELECT records.id, records.site, records.keyword, data, raw, started_at AS since, number AS wrapper_version
    FROM records JOIN checks ON checks.id = check_id JOIN versions ON versions.id = records.version_id
    WHERE ended_check_id IS NULL AND withdrawn_at IS NULL AND in_view = 1;
CREATE VIEW change_log AS
    SELECT changes.id, changes.site, changes.keyword, started_at AS at, kind, name, data, raw, fields, repeated
    FROM changes JOIN checks ON checks.id = changes.check_id JOIN records ON records.id = record_id
    WHERE changes.withdrawn_at IS NULL;
COMMIT;
