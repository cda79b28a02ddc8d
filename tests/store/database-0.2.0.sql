BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'recordmon','first_tables','2027-01-03 02:21:06.018041+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'recordmon','controls_items_and_shortcuts','2027-01-03 02:21:06.019197+00:00');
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
INSERT INTO "changes" VALUES(1,'shop','a',3,'new',17,NULL,0,NULL);
INSERT INTO "changes" VALUES(2,'shop','b',4,'new',18,NULL,1,NULL);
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
, shortcut TEXT);
INSERT INTO "checks" VALUES(1,'shop','a','2027-01-03T02:21:06.310Z',0.104,'ok','price is null in 1 of the records, as for “$74.93 – $199.00”: more than one price.',8,1,1,NULL,NULL);
INSERT INTO "checks" VALUES(2,'shop','b','2027-01-03T02:21:06.383Z',0.042,'ok','price is null in 1 of the records, as for “$74.93 – $199.00”: more than one price.',8,1,1,NULL,NULL);
INSERT INTO "checks" VALUES(3,'shop','a','2027-01-03T02:21:07.292Z',0.107,'ok','price is null in 1 of the records, as for “$74.93 – $199.00”: more than one price.',9,1,1,'shop-20270103-022107-changes.html',NULL);
INSERT INTO "checks" VALUES(4,'shop','b','2027-01-03T02:21:07.364Z',0.076,'ok','price is null in 1 of the records, as for “$74.93 – $199.00”: more than one price.',9,1,1,'shop-20270103-022107-changes-2.html',NULL);
INSERT INTO "checks" VALUES(5,'shop','a','2027-01-03T02:21:08.326Z',0.107,'ok','price is null in 1 of the records, as for “$74.93 – $199.00”: more than one price.',9,1,1,NULL,NULL);
INSERT INTO "checks" VALUES(6,'shop','b','2027-01-03T02:21:08.397Z',0.074,'broken','The record selector matched nothing.',0,0,1,NULL,NULL);
CREATE TABLE controls (
    site TEXT NOT NULL,
    selector TEXT NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (site, selector)
);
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
INSERT INTO "incidents" VALUES(1,'shop','b','broken','The record selector matched nothing.','2027-01-03T02:21:08.516Z',1,0,'broken',1,'2027-01-03T02:21:08.522Z','shop-20270103-022108-proposal.html',NULL);
CREATE TABLE items (
    site TEXT NOT NULL,
    link TEXT NOT NULL,
    tried_at TEXT NOT NULL,
    version_id INTEGER REFERENCES versions (id),
    record TEXT,
    PRIMARY KEY (site, link)
);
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
INSERT INTO "outbox" VALUES(1,'hook','shop',1,'2027-01-03T02:21:07.430Z','2027-01-03T02:22:08.532Z','{"site":"shop","kind":"changes","detail":"","keywords":[],"changes":[{"kind":"new","keyword":"a","title":"Mastering Java for Beginners","url":"http://shop.example/book/38922?q=a","details":{"author":"Birchwood Institute","price":"$71.93"},"differences":{}}],"advice":"","html":""}',2,'JSON could not be reached, or refused the login');
INSERT INTO "outbox" VALUES(2,'hook','shop',NULL,'2027-01-03T02:21:08.522Z','2027-01-03T02:22:08.532Z','{"site":"shop","kind":"proposal","detail":"The record selector matched nothing.","keywords":["b"],"changes":[],"advice":"To accept: recordmon repair --site shop --accept --proposal 1","html":"<div class=\"card\">\n<span class=\"badge warn\">proposal</span>\n<h1>shop: a repair is waiting for you</h1>\n<p class=\"quiet\">Search for “b” at <a href=\"http://shop.example/search?q=b\">http://shop.example/search?q=b</a></p>\n<p>The record selector matched nothing. The old wrapper stays until you accept it.\nIt was not applied because the site has repair = &#34;review&#34;.</p>\n<p><strong>Confidence 1.00</strong> <span class=\"quiet\">against a threshold of 0.75</span></p>\n<div class=\"meter\"><div class=\"\" style=\"width: 100%\"></div><span style=\"left: 75%\"></span></div>\n<p class=\"quiet\">If what follows is right, accept it in the workspace''s folder:\n<code class=\"command\">recordmon repair --site shop --accept --proposal 1</code></p>\n</div>\n\n<div class=\"card\">\n<h2>Does each field still mean the same?</h2>\n<table class=\"pairs\">\n<thead><tr><th class=\"name\">Field</th><th>Before (9 records)</th><th>After (8 records)</th><th class=\"sure\">Sure</th></tr></thead>\n<tbody>\n<tr>\n<th class=\"name\">title</th>\n<td data-label=\"before\"><div class=\"value\" title=\"Mastering Java at Work New\">Mastering Java at Work New</div>\n<div class=\"value\" title=\"Mastering Java Step by Step\">Mastering Java Step by Step</div>\n<div class=\"value\" title=\"Practical Java Unbound\">Practical Java Unbound</div>\n</td>\n<td data-label=\"after\"><div class=\"value\" title=\"Mastering Java at Work\">Mastering Java at Work</div>\n<div class=\"value\" title=\"Mastering Java Step by Step\">Mastering Java Step by Step</div>\n<div class=\"value\" title=\"Practical Java Unbound\">Practical Java Unbound</div>\n</td>\n<td class=\"sure\">\n<span class=\"badge good\">1.00</span>\n</td>\n</tr>\n<tr>\n<th class=\"name\">url</th>\n<td data-label=\"before\"><div class=\"value\" title=\"/book/35988?q=b\">/book/35988?q=b</div>\n<div class=\"value\" title=\"/book/51664?q=b\">/book/51664?q=b</div>\n<div class=\"value\" title=\"/book/83184?q=b\">/book/83184?q=b</div>\n</td>\n<td data-label=\"after\"><div class=\"value\" title=\"/book/35988?q=b\">/book/35988?q=b</div>\n<div class=\"value\" title=\"/book/51664?q=b\">/book/51664?q=b</div>\n<div class=\"value\" title=\"/book/83184?q=b\">/book/83184?q=b</div>\n</td>\n<td class=\"sure\">\n<span class=\"badge good\">1.00</span>\n</td>\n</tr>\n<tr>\n<th class=\"name\">author</th>\n<td data-label=\"before\"><div class=\"value\" title=\"Fernside Institute\">Fernside Institute</div>\n<div class=\"value\" title=\"Dunmore Collective\">Dunmore Collective</div>\n<div class=\"value\" title=\"Greystone Collective\">Greystone Collective</div>\n</td>\n<td data-label=\"after\"><div class=\"value\" title=\"Fernside Institute\">Fernside Institute</div>\n<div class=\"value\" title=\"Dunmore Collective\">Dunmore Collective</div>\n<div class=\"value\" title=\"Greystone Collective\">Greystone Collective</div>\n</td>\n<td class=\"sure\">\n<span class=\"badge good\">1.00</span>\n</td>\n</tr>\n<tr>\n<th class=\"name\">price</th>\n<td data-label=\"before\"><div class=\"value\" title=\"$8.55\">$8.55</div>\n<div class=\"value\" title=\"$95.50\">$95.50</div>\n<div class=\"value\" title=\"$74.93 – $199.00\">$74.93 – $199.00</div>\n</td>\n<td data-label=\"after\"><div class=\"value\" title=\"$8.55\">$8.55</div>\n<div class=\"value\" title=\"$5.50\">$5.50</div>\n<div class=\"value\" title=\"$74.93\">$74.93</div>\n</td>\n<td class=\"sure\">\n<span class=\"badge good\">1.00</span>\n</td>\n</tr>\n</tbody>\n</table>\n</div>\n\n\n<div class=\"card\">\n<h2>Selectors</h2>\n<table class=\"pairs\">\n<thead><tr><th class=\"name\"></th><th>Before</th><th>After</th></tr></thead><tbody>\n<tr>\n<th class=\"name\">record</th>\n<td data-label=\"before\"><code class=\"old\">&#34;//li[@class=&#39;result&#39;]&#34;</code></td>\n<td data-label=\"after\"><code class=\"new\">{ css = &#34;article.card&#34; }</code></td>\n</tr>\n<tr>\n<th class=\"name\">title</th>\n<td data-label=\"before\"><code class=\"old\">&#34;.//h2/a&#34;</code></td>\n<td data-label=\"after\"><code class=\"new\">&#34;.//h3&#34;</code></td>\n</tr>\n<tr>\n<th class=\"name\">url</th>\n<td data-label=\"before\"><code class=\"old\">{ xpath = &#34;.//h2/a/@href&#34;, type = &#34;url&#34; }</code></td>\n<td data-label=\"after\"><code class=\"new\">{ xpath = &#34;.//a/@href&#34;, type = &#34;url&#34; }</code></td>\n</tr>\n<tr>\n<th class=\"name\">author</th>\n<td data-label=\"before\"><code class=\"old\">{ css = &#34;.author&#34; }</code></td>\n<td data-label=\"after\"><code class=\"new\">{ css = &#34;p.writer&#34; }</code></td>\n</tr>\n<tr>\n<th class=\"name\">price</th>\n<td data-label=\"before\"><code class=\"old\">{ css = &#34;.price&#34;, type = &#34;price&#34; }</code></td>\n<td data-label=\"after\"><code class=\"new\">{ css = &#34;p.cost&#34;, type = &#34;price&#34; }</code></td>\n</tr>\n</tbody>\n</table>\n\n</div>\n\n<div class=\"card\">\n<h2>What broke, and how we knew</h2>\n<ul><li>The record selector matched nothing.</li></ul>\n<h3>Why the confidence is 1.00</h3>\n<ul>\n<li>The chance that this list holds the records, against every other list and against none, is 1.00.</li>\n<li>Clustered tree matching gives its records a similarity of 0.20 to the stored ones.</li>\n<li>100% of them hold a value that earlier checks saw.</li></ul>\n</div>\n\n<div class=\"card\">\n<h2>Sample records</h2>\n<h3>By the new selectors: 8 in all</h3><div class=\"scroll\">\n<table>\n<thead><tr><th>title</th><th>url</th><th>author</th><th>price</th></tr></thead>\n<tbody>\n<tr>\n<td>Mastering Java at Work</td>\n<td><a href=\"http://shop.example/book/35988?q=b\">/book/35988?q=b</a></td>\n<td>Fernside Institute</td>\n<td>$8.55</td>\n</tr>\n<tr>\n<td>Mastering Java Step by Step</td>\n<td><a href=\"http://shop.example/book/51664?q=b\">/book/51664?q=b</a></td>\n<td>Dunmore Collective</td>\n<td>$5.50</td>\n</tr>\n<tr>\n<td>Practical Java Unbound</td>\n<td><a href=\"http://shop.example/book/83184?q=b\">/book/83184?q=b</a></td>\n<td>Greystone Collective</td>\n<td>$74.93</td>\n</tr>\n<tr>\n<td>The Art of Java Unbound</td>\n<td><a href=\"http://shop.example/book/57011?q=b\">/book/57011?q=b</a></td>\n<td>Harbour Collective</td>\n<td>$77.81</td>\n</tr>\n<tr>\n<td>Notes on Java Revisited</td>\n<td><a href=\"http://shop.example/book/47074?q=b\">/book/47074?q=b</a></td>\n<td>Ivy Lane Institute</td>\n<td>$48.28</td>\n</tr>\n</tbody>\n</table>\n</div>\n<h3>As last published: 9 in all</h3><div class=\"scroll\">\n<table>\n<thead><tr><th>title</th><th>url</th><th>author</th><th>price</th></tr></thead>\n<tbody>\n<tr>\n<td>Mastering Java at Work New</td>\n<td><a href=\"http://shop.example/book/35988?q=b\">/book/35988?q=b</a></td>\n<td>Fernside Institute</td>\n<td>$8.55</td>\n</tr>\n<tr>\n<td>Mastering Java Step by Step</td>\n<td><a href=\"http://shop.example/book/51664?q=b\">/book/51664?q=b</a></td>\n<td>Dunmore Collective</td>\n<td>$95.50</td>\n</tr>\n<tr>\n<td>Practical Java Unbound</td>\n<td><a href=\"http://shop.example/book/83184?q=b\">/book/83184?q=b</a></td>\n<td>Greystone Collective</td>\n<td>$74.93 – $199.00</td>\n</tr>\n<tr>\n<td>The Art of Java Unbound</td>\n<td><a href=\"http://shop.example/book/57011?q=b\">/book/57011?q=b</a></td>\n<td>Harbour Collective</td>\n<td>$77.81</td>\n</tr>\n<tr>\n<td>Notes on Java Revisited</td>\n<td><a href=\"http://shop.example/book/47074?q=b\">/book/47074?q=b</a></td>\n<td>Ivy Lane Institute</td>\n<td>$48.28</td>\n</tr>\n</tbody>\n</table>\n</div>\n</div>\n\n"}',2,'JSON could not be reached, or refused the login');
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    saved_at TEXT NOT NULL,
    url TEXT NOT NULL,
    html TEXT NOT NULL
, live INTEGER NOT NULL DEFAULT 0);
INSERT INTO "pages" VALUES(1,'2027-01-03T02:21:08.471Z','http://shop.example/search?q=b','<base href="http://shop.example/"><!doctype html><html><head><title>Books</title></head><body>
    <header class="top"><nav><a href="/">Home</a> <a href="/new">New books</a> <a href="/help">Help</a></nav></header>
    <div id="content"><section class="grid"><article class="card"><a href="/book/35988?q=b"><h3 class="name">Mastering Java at Work</h3></a>
<div class="meta"><p class="writer">Fernside Institute</p><p class="cost">$8.55</p></div></article>
<article class="card"><a href="/book/51664?q=b"><h3 class="name">Mastering Java Step by Step</h3></a>
<div class="meta"><p class="writer">Dunmore Collective</p><p class="cost">$5.50</p></div></article>
<article class="card"><a href="/book/83184?q=b"><h3 class="name">Practical Java Unbound</h3></a>
<div class="meta"><p class="writer">Greystone Collective</p><p class="cost">$74.93</p></div></article>
<article class="card"><a href="/book/57011?q=b"><h3 class="name">The Art of Java Unbound</h3></a>
<div class="meta"><p class="writer">Harbour Collective</p><p class="cost">$77.81</p></div></article>
<article class="card"><a href="/book/47074?q=b"><h3 class="name">Notes on Java Revisited</h3></a>
<div class="meta"><p class="writer">Ivy Lane Institute</p><p class="cost">$48.28</p></div></article>
<article class="card"><a href="/book/98234?q=b"><h3 class="name">Mastering Java and Its Uses</h3></a>
<div class="meta"><p class="writer">Fernside Press</p><p class="cost">$84.95</p></div></article>
<article class="card"><a href="/book/32809?q=b"><h3 class="name">The Art of Java for Beginners</h3></a>
<div class="meta"><p class="writer">Ivy Lane Collective</p><p class="cost">$41.25</p></div></article>
<article class="card"><a href="/book/38922?q=b"><h3 class="name">Mastering Java for Beginners</h3></a>
<div class="meta"><p class="writer">Birchwood Institute</p><p class="cost">$71.93</p></div></article></section></div>
    <footer class="bottom"><ul><li><a href="/about">About this shop</a></li><li><a href="/terms">Terms of sale</a></li>
    <li><a href="/privacy">Privacy notice</a></li></ul></footer></body></html>',0);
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
INSERT INTO "records" VALUES(1,'shop','a','Mastering Java at Work New','{"title":"Mastering Java at Work New","url":"http://shop.example/book/35988?q=a","author":"Fernside Institute","price":8.55}','{"url":"/book/35988?q=a","price":"$8.55"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(2,'shop','a','Mastering Java Step by Step','{"title":"Mastering Java Step by Step","url":"http://shop.example/book/51664?q=a","author":"Dunmore Collective","price":95.5}','{"url":"/book/51664?q=a","price":"$95.50"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(3,'shop','a','Practical Java Unbound','{"title":"Practical Java Unbound","url":"http://shop.example/book/83184?q=a","author":"Greystone Collective","price":null}','{"url":"/book/83184?q=a","price":"$74.93 – $199.00"}','{"price":"more than one price"}',1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(4,'shop','a','The Art of Java Unbound','{"title":"The Art of Java Unbound","url":"http://shop.example/book/57011?q=a","author":"Harbour Collective","price":77.81}','{"url":"/book/57011?q=a","price":"$77.81"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(5,'shop','a','Notes on Java Revisited','{"title":"Notes on Java Revisited","url":"http://shop.example/book/47074?q=a","author":"Ivy Lane Institute","price":48.28}','{"url":"/book/47074?q=a","price":"$48.28"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(6,'shop','a','Mastering Java and Its Uses','{"title":"Mastering Java and Its Uses","url":"http://shop.example/book/98234?q=a","author":"Fernside Press","price":84.95}','{"url":"/book/98234?q=a","price":"$84.95"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(7,'shop','a','The Art of Java for Beginners','{"title":"The Art of Java for Beginners","url":"http://shop.example/book/32809?q=a","author":"Ivy Lane Collective","price":41.25}','{"url":"/book/32809?q=a","price":"$41.25"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(8,'shop','a','Notes on Java Revisited','{"title":"Notes on Java Revisited","url":"http://shop.example/book/47074?q=a","author":"Ivy Lane Institute","price":48.28}','{"url":"/book/47074?q=a","price":"$48.28"}',NULL,1,1,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(9,'shop','b','Mastering Java at Work New','{"title":"Mastering Java at Work New","url":"http://shop.example/book/35988?q=b","author":"Fernside Institute","price":8.55}','{"url":"/book/35988?q=b","price":"$8.55"}',NULL,1,2,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(10,'shop','b','Mastering Java Step by Step','{"title":"Mastering Java Step by Step","url":"http://shop.example/book/51664?q=b","author":"Dunmore Collective","price":95.5}','{"url":"/book/51664?q=b","price":"$95.50"}',NULL,1,2,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(11,'shop','b','Practical Java Unbound','{"title":"Practical Java Unbound","url":"http://shop.example/book/83184?q=b","author":"Greystone Collective","price":null}','{"url":"/book/83184?q=b","price":"$74.93 – $199.00"}','{"price":"more than one price"}',1,2,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(12,'shop','b','The Art of Java Unbound','{"title":"The Art of Java Unbound","url":"http://shop.example/book/57011?q=b","author":"Harbour Collective","price":77.81}','{"url":"/book/57011?q=b","price":"$77.81"}',NULL,1,2,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(13,'shop','b','Notes on Java Revisited','{"title":"Notes on Java Revisited","url":"http://shop.example/book/47074?q=b","author":"Ivy Lane Institute","price":48.28}','{"url":"/book/47074?q=b","price":"$48.28"}',NULL,1,2,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(14,'shop','b','Mastering Java and Its Uses','{"title":"Mastering Java and Its Uses","url":"http://shop.example/book/98234?q=b","author":"Fernside Press","price":84.95}','{"url":"/book/98234?q=b","price":"$84.95"}',NULL,1,2,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(15,'shop','b','The Art of Java for Beginners','{"title":"The Art of Java for Beginners","url":"http://shop.example/book/32809?q=b","author":"Ivy Lane Collective","price":41.25}','{"url":"/book/32809?q=b","price":"$41.25"}',NULL,1,2,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(16,'shop','b','Notes on Java Revisited','{"title":"Notes on Java Revisited","url":"http://shop.example/book/47074?q=b","author":"Ivy Lane Institute","price":48.28}','{"url":"/book/47074?q=b","price":"$48.28"}',NULL,1,2,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(17,'shop','a','Mastering Java for Beginners','{"title":"Mastering Java for Beginners","url":"http://shop.example/book/38922?q=a","author":"Birchwood Institute","price":71.93}','{"url":"/book/38922?q=a","price":"$71.93"}',NULL,1,3,NULL,NULL,0,1,NULL);
INSERT INTO "records" VALUES(18,'shop','b','Mastering Java for Beginners','{"title":"Mastering Java for Beginners","url":"http://shop.example/book/38922?q=b","author":"Birchwood Institute","price":71.93}','{"url":"/book/38922?q=b","price":"$71.93"}',NULL,1,4,NULL,NULL,0,1,NULL);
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
, samples TEXT, by_hand INTEGER NOT NULL DEFAULT 0);
INSERT INTO "repairs" VALUES(1,'shop','b','2027-01-03T02:21:08.471Z','proposed',1,'["The record selector matched nothing."]',9.97181109725772896191e-01,0.75,0.195075,'{"list":0.9999996922979578,"fields":{"title":{"chance":0.999983858392112,"similarity":0.195075,"alternatives":[["Mastering Java at Work Fernside Institute $8.55","Mastering Java Step by Step Dunmore Collective $5.50","Practical Java Unbound Greystone Collective $74.93"]]},"author":{"chance":0.9997978760554491,"similarity":0.39015,"alternatives":[["Mastering Java at Work Fernside Institute $8.55","Mastering Java Step by Step Dunmore Collective $5.50","Practical Java Unbound Greystone Collective $74.93"]]},"price":{"chance":0.9991125875854894,"similarity":0.7,"alternatives":[]},"url":{"chance":0.999975227739629,"similarity":0.195075,"alternatives":[]}}}','# Our wrapper.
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
','[{"record":"descendant-or-self::article[@class and contains(@class, ''card'') and contains(concat('' '', normalize-space(@class), '' ''), '' card '')]","fields":{"title":{"selector":{"xpath":".//h3"},"profile":{"rows":8,"values":8,"traits":{"length":3.257,"link_length":3.257,"word_count":1.485,"distinct":1.0,"heading":1.0,"link":1.0,"keyword":0.625,"capitals":0.14,"spread":0.104},"shapes":{"Aa $":1.0,"Aa Aa":1.0,"^ Aa":1.0,"Aa a":0.875,"a Aa":0.875},"markup":{"name":1.0},"path":{"=h3":1.0,"@":1.0,"a":1.0,"h3":1.0,"h3<a":1.0},"after":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125},"words":{"java":1.0,"mast":0.5,"art":0.25,"begi":0.25,"for":0.25,"of":0.25,"the":0.25,"unbo":0.25,"and":0.125,"at":0.125,"by":0.125,"its":0.125,"note":0.125,"on":0.125,"prac":0.125,"revi":0.125,"step":0.125,"uses":0.125,"work":0.125}},"tree":["article",["card"],[["a",[],[["h3",["name"],[]]]],["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]]]],"places":[4209169629],"known":["Mastering Java at Work","Mastering Java Step by Step","Practical Java Unbound","The Art of Java Unbound","Notes on Java Revisited","Mastering Java and Its Uses","The Art of Java for Beginners","Mastering Java for Beginners"]},"url":{"selector":{"xpath":".//a/@href","type":"url"},"profile":{"rows":8,"values":8,"traits":{"link_length":3.257,"length":2.773,"address":1.0,"attribute":1.0,"distinct":1.0,"heading":1.0,"keyword":1.0,"link":1.0,"parts":0.693,"digits":0.333,"punctuation":0.267},"shapes":{"/ 99999":1.0,"/ a":1.0,"99999 ?":1.0,"= a":1.0,"? a":1.0,"^ /":1.0,"a $":1.0,"a /":1.0,"a =":1.0},"markup":{"name":1.0},"path":{"=a":1.0,"@href":1.0,"a":1.0},"before":{"java":1.0,"mast":0.5,"art":0.25,"begi":0.25,"for":0.25,"of":0.25,"the":0.25,"unbo":0.25,"and":0.125,"at":0.125,"by":0.125,"its":0.125,"note":0.125,"on":0.125,"prac":0.125,"revi":0.125,"step":0.125,"uses":0.125,"work":0.125},"words":{"b":1.0,"book":1.0,"q":1.0}},"tree":["article",["card"],[["a",[],[["h3",["name"],[]]]],["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]]]],"places":[666440169],"known":["/book/35988?q=b","/book/51664?q=b","/book/83184?q=b","/book/57011?q=b","/book/47074?q=b","/book/98234?q=b","/book/32809?q=b","/book/38922?q=b"]},"author":{"selector":{"css":"p.writer"},"profile":{"rows":8,"values":8,"traits":{"length":2.94,"distinct":1.0,"word_count":0.795,"position":0.494,"keyword":0.25,"capitals":0.126,"spread":0.094},"shapes":{"Aa $":1.0,"Aa Aa":1.0,"^ Aa":1.0},"markup":{"writ":1.0},"context":{"meta":1.0},"path":{"=p":1.0,"@":1.0,"div":1.0,"p":1.0,"p<div":1.0},"words":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125}},"tree":["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]],"places":[2018112346],"known":["Fernside Institute","Dunmore Collective","Greystone Collective","Harbour Collective","Ivy Lane Institute","Fernside Press","Ivy Lane Collective","Birchwood Institute"]},"price":{"selector":{"css":"p.cost","type":"price"},"profile":{"rows":8,"values":8,"traits":{"length":1.907,"distinct":1.0,"price":1.0,"position":0.889,"digits":0.65,"punctuation":0.35,"spread":0.067},"shapes":{". 99":1.0,"99 $":1.0,"^ $":1.0,"$ 99":0.75,"99 .":0.75,"$ 9":0.25,"9 .":0.25},"markup":{"cost":1.0},"context":{"meta":1.0},"path":{"=p":1.0,"@":1.0,"div":1.0,"p":1.0,"p<div":1.0},"before":{"coll":0.5,"inst":0.375,"fern":0.25,"ivy":0.25,"lane":0.25,"birc":0.125,"dunm":0.125,"grey":0.125,"harb":0.125,"pres":0.125}},"tree":["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]],"places":[451906143],"known":["$8.55","$5.50","$74.93","$77.81","$48.28","$84.95","$41.25","$71.93"]}},"checks":1,"most":8,"fewest":8,"size":3.947,"trees":[["article",["card"],[["a",[],[["h3",["name"],[]]]],["div",["meta"],[["p",["writer"],[]],["p",["cost"],[]]]]]]],"markup":{"<article":1.0,"card":1.0},"context":{"cont":1.0,"grid":1.0},"places":[229944739],"container_tag":"section","containers":[1510751429],"frame":[782766937,1865219139,2561946788],"furniture":[2346321302,3521422318,3389543672,2830496658,748343532,1646533023,1372729557]}]',1,NULL,1,'shop-20270103-022108-proposal.html','{"before":[{"values":{"title":"Mastering Java at Work New","url":"http://shop.example/book/35988?q=b","author":"Fernside Institute","price":8.55},"raw":{"title":"Mastering Java at Work New","url":"/book/35988?q=b","author":"Fernside Institute","price":"$8.55"},"notes":{}},{"values":{"title":"Mastering Java Step by Step","url":"http://shop.example/book/51664?q=b","author":"Dunmore Collective","price":95.5},"raw":{"title":"Mastering Java Step by Step","url":"/book/51664?q=b","author":"Dunmore Collective","price":"$95.50"},"notes":{}},{"values":{"title":"Practical Java Unbound","url":"http://shop.example/book/83184?q=b","author":"Greystone Collective","price":null},"raw":{"title":"Practical Java Unbound","url":"/book/83184?q=b","author":"Greystone Collective","price":"$74.93 – $199.00"},"notes":{"price":"more than one price"}},{"values":{"title":"The Art of Java Unbound","url":"http://shop.example/book/57011?q=b","author":"Harbour Collective","price":77.81},"raw":{"title":"The Art of Java Unbound","url":"/book/57011?q=b","author":"Harbour Collective","price":"$77.81"},"notes":{}},{"values":{"title":"Notes on Java Revisited","url":"http://shop.example/book/47074?q=b","author":"Ivy Lane Institute","price":48.28},"raw":{"title":"Notes on Java Revisited","url":"/book/47074?q=b","author":"Ivy Lane Institute","price":"$48.28"},"notes":{}},{"values":{"title":"Mastering Java and Its Uses","url":"http://shop.example/book/98234?q=b","author":"Fernside Press","price":84.95},"raw":{"title":"Mastering Java and Its Uses","url":"/book/98234?q=b","author":"Fernside Press","price":"$84.95"},"notes":{}},{"values":{"title":"The Art of Java for Beginners","url":"http://shop.example/book/32809?q=b","author":"Ivy Lane Collective","price":41.25},"raw":{"title":"The Art of Java for Beginners","url":"/book/32809?q=b","author":"Ivy Lane Collective","price":"$41.25"},"notes":{}},{"values":{"title":"Mastering Java for Beginners","url":"http://shop.example/book/38922?q=b","author":"Birchwood Institute","price":71.93},"raw":{"title":"Mastering Java for Beginners","url":"/book/38922?q=b","author":"Birchwood Institute","price":"$71.93"},"notes":{}},{"values":{"title":"Notes on Java Revisited","url":"http://shop.example/book/47074?q=b","author":"Ivy Lane Institute","price":48.28},"raw":{"title":"Notes on Java Revisited","url":"/book/47074?q=b","author":"Ivy Lane Institute","price":"$48.28"},"notes":{}}],"after":[{"values":{"title":"Mastering Java at Work","url":"http://shop.example/book/35988?q=b","author":"Fernside Institute","price":8.55},"raw":{"title":"Mastering Java at Work","url":"/book/35988?q=b","author":"Fernside Institute","price":"$8.55"},"notes":{}},{"values":{"title":"Mastering Java Step by Step","url":"http://shop.example/book/51664?q=b","author":"Dunmore Collective","price":5.5},"raw":{"title":"Mastering Java Step by Step","url":"/book/51664?q=b","author":"Dunmore Collective","price":"$5.50"},"notes":{}},{"values":{"title":"Practical Java Unbound","url":"http://shop.example/book/83184?q=b","author":"Greystone Collective","price":74.93},"raw":{"title":"Practical Java Unbound","url":"/book/83184?q=b","author":"Greystone Collective","price":"$74.93"},"notes":{}},{"values":{"title":"The Art of Java Unbound","url":"http://shop.example/book/57011?q=b","author":"Harbour Collective","price":77.81},"raw":{"title":"The Art of Java Unbound","url":"/book/57011?q=b","author":"Harbour Collective","price":"$77.81"},"notes":{}},{"values":{"title":"Notes on Java Revisited","url":"http://shop.example/book/47074?q=b","author":"Ivy Lane Institute","price":48.28},"raw":{"title":"Notes on Java Revisited","url":"/book/47074?q=b","author":"Ivy Lane Institute","price":"$48.28"},"notes":{}},{"values":{"title":"Mastering Java and Its Uses","url":"http://shop.example/book/98234?q=b","author":"Fernside Press","price":84.95},"raw":{"title":"Mastering Java and Its Uses","url":"/book/98234?q=b","author":"Fernside Press","price":"$84.95"},"notes":{}},{"values":{"title":"The Art of Java for Beginners","url":"http://shop.example/book/32809?q=b","author":"Ivy Lane Collective","price":41.25},"raw":{"title":"The Art of Java for Beginners","url":"/book/32809?q=b","author":"Ivy Lane Collective","price":"$41.25"},"notes":{}},{"values":{"title":"Mastering Java for Beginners","url":"http://shop.example/book/38922?q=b","author":"Birchwood Institute","price":71.93},"raw":{"title":"Mastering Java for Beginners","url":"/book/38922?q=b","author":"Birchwood Institute","price":"$71.93"},"notes":{}}],"pairs":8,"total":8}',0);
CREATE TABLE searches (
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    check_id INTEGER NOT NULL REFERENCES checks (id),
    records INTEGER,
    version_id INTEGER REFERENCES versions (id),
    page_size INTEGER,
    layout TEXT,
    scope TEXT,
    baseline_checks INTEGER NOT NULL DEFAULT 0, failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (site, keyword)
);
INSERT INTO "searches" VALUES('shop','a',5,9,1,NULL,'{"record":{"xpath":"//li[@class=''result'']"},"fields":{"title":{"xpath":".//h2/a"},"url":{"xpath":".//h2/a/@href","type":"url"},"author":{"css":".author"},"price":{"css":".price","type":"price"}}}','5291ff48',0,0);
INSERT INTO "searches" VALUES('shop','b',6,9,1,NULL,'{"record":{"xpath":"//li[@class=''result'']"},"fields":{"title":{"xpath":".//h2/a"},"url":{"xpath":".//h2/a/@href","type":"url"},"author":{"css":".author"},"price":{"css":".price","type":"price"}}}','5291ff48',0,0);
CREATE TABLE shortcuts (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    kind TEXT,
    check_id INTEGER REFERENCES checks (id),
    checks_left INTEGER NOT NULL DEFAULT 0,
    misses INTEGER NOT NULL DEFAULT 0,
    audited_at TEXT,
    http_failed_at TEXT,
    barred_until TEXT,
    proof TEXT,
    UNIQUE (site, keyword)
);
CREATE TABLE signatures (
    version_id INTEGER PRIMARY KEY REFERENCES versions (id),
    updated_at TEXT NOT NULL,
    layouts TEXT NOT NULL
);
INSERT INTO "signatures" VALUES(1,'2027-01-03T02:21:08.430Z','[{"record":"//li[@class=''result'']","fields":{"title":{"selector":{"xpath":".//h2/a"},"profile":{"rows":43,"values":43,"traits":{"length":3.261,"link_length":3.261,"word_count":1.504,"heading":1.0,"link":1.0,"distinct":0.868,"keyword":0.814,"capitals":0.142,"spread":0.092,"parts":0.08},"shapes":{"Aa $":1.0,"Aa Aa":1.0,"^ Aa":1.0,"Aa a":0.883,"a Aa":0.883},"markup":{"new":0.117},"path":{"=a":1.0,"@":1.0,"a":1.0,"a<h2":1.0,"h2":1.0},"after":{"coll":0.465,"inst":0.419,"ivy":0.349,"lane":0.349,"fern":0.232,"dunm":0.117,"grey":0.117,"harb":0.117,"pres":0.117,"birc":0.07},"words":{"java":1.0,"mast":0.419,"art":0.232,"note":0.232,"of":0.232,"on":0.232,"revi":0.232,"the":0.232,"unbo":0.232,"begi":0.186,"for":0.186,"and":0.117,"at":0.117,"by":0.117,"its":0.117,"new":0.117,"prac":0.117,"step":0.117,"uses":0.117,"work":0.117}},"tree":["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]],"places":[1059334451],"known":["Mastering Java at Work New","Mastering Java Step by Step","Practical Java Unbound","The Art of Java Unbound","Notes on Java Revisited","Mastering Java and Its Uses","The Art of Java for Beginners","Mastering Java for Beginners"]},"url":{"selector":{"xpath":".//h2/a/@href","type":"url"},"profile":{"rows":43,"values":43,"traits":{"link_length":3.261,"length":2.773,"address":1.0,"attribute":1.0,"heading":1.0,"keyword":1.0,"link":1.0,"distinct":0.868,"digits":0.333,"punctuation":0.267,"parts":0.08},"shapes":{"/ 99999":1.0,"/ a":1.0,"99999 ?":1.0,"= a":1.0,"? a":1.0,"^ /":1.0,"a $":1.0,"a /":1.0,"a =":1.0},"markup":{"new":0.117},"path":{"=a":1.0,"@href":1.0,"a":1.0,"a<h2":1.0,"h2":1.0},"before":{"java":1.0,"mast":0.419,"art":0.232,"note":0.232,"of":0.232,"on":0.232,"revi":0.232,"the":0.232,"unbo":0.232,"begi":0.186,"for":0.186,"and":0.117,"at":0.117,"by":0.117,"its":0.117,"new":0.117,"prac":0.117,"step":0.117,"uses":0.117,"work":0.117},"words":{"book":1.0,"q":1.0,"a":0.605,"b":0.395}},"tree":["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]],"places":[1059334451],"known":["/book/35988?q=a","/book/51664?q=a","/book/83184?q=a","/book/57011?q=a","/book/47074?q=a","/book/98234?q=a","/book/32809?q=a","/book/38922?q=a","/book/35988?q=b","/book/51664?q=b","/book/83184?q=b","/book/57011?q=b","/book/47074?q=b","/book/98234?q=b","/book/32809?q=b","/book/38922?q=b"]},"author":{"selector":{"css":".author"},"profile":{"rows":43,"values":43,"traits":{"length":2.938,"distinct":0.868,"word_count":0.834,"position":0.483,"keyword":0.349,"capitals":0.132,"spread":0.09},"shapes":{"Aa $":1.0,"Aa Aa":1.0,"^ Aa":1.0},"markup":{"auth":1.0},"path":{"=span":1.0,"@":1.0,"span":1.0},"before":{"java":1.0,"mast":0.419,"art":0.232,"note":0.232,"of":0.232,"on":0.232,"revi":0.232,"the":0.232,"unbo":0.232,"begi":0.186,"for":0.186,"and":0.117,"at":0.117,"by":0.117,"its":0.117,"new":0.117,"prac":0.117,"step":0.117,"uses":0.117,"work":0.117},"words":{"coll":0.465,"inst":0.419,"ivy":0.349,"lane":0.349,"fern":0.232,"dunm":0.117,"grey":0.117,"harb":0.117,"pres":0.117,"birc":0.07}},"tree":["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]],"places":[2846990247],"known":["Fernside Institute","Dunmore Collective","Greystone Collective","Harbour Collective","Ivy Lane Institute","Fernside Press","Ivy Lane Collective","Birchwood Institute"]},"price":{"selector":{"css":".price","type":"price"},"profile":{"rows":43,"values":43,"traits":{"length":2.031,"price":1.0,"distinct":0.868,"position":0.85,"digits":0.646,"punctuation":0.339,"spread":0.295,"word_count":0.128,"side_price":0.117,"parts":0.08},"shapes":{". 99":1.0,"99 $":1.0,"^ $":1.0,"$ 99":0.883,"99 .":0.883,"$ 9":0.117,"$ 999":0.117,"9 .":0.117,"99 –":0.117,"999 .":0.117,"– $":0.117},"markup":{"pric":1.0},"path":{"=span":1.0,"@":1.0,"span":1.0},"before":{"coll":0.465,"inst":0.419,"ivy":0.349,"lane":0.349,"fern":0.232,"dunm":0.117,"grey":0.117,"harb":0.117,"pres":0.117,"birc":0.07}},"tree":["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]],"places":[3924302320],"known":["$8.55","$95.50","$74.93 – $199.00","$77.81","$48.28","$84.95","$41.25","$71.93"],"side_prices":true}},"checks":5,"most":9,"fewest":8,"size":3.972,"trees":[["li",["result"],[["h2",[],[["a",[],[]]]],["span",["author"],[]],["span",["price"],[]]]]],"markup":{"<li":1.0,"resu":1.0},"context":{"cont":1.0,"resu":1.0},"places":[370772497],"container_tag":"ul","containers":[399843841],"frame":[782766937,2561946788],"furniture":[2346321302,3521422318,3389543672,2830496658,748343532,1646533023,1372729557]}]');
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
INSERT INTO "versions" VALUES(1,'shop',1,'2027-01-03T02:21:06.306Z','edited by hand','# Our wrapper.
record = "//li[@class=''result'']"  # one for each book

[fields]
title = ".//h2/a"  # the full title
url = { xpath = ".//h2/a/@href", type = "url" }
author = { css = ".author" }
price = { css = ".price", type = "price" }
',NULL,NULL,1,'2027-01-03T02:21:06.411Z',NULL);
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
CREATE INDEX records_replacing ON records (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX repairs_of_site ON repairs (site)
;
COMMIT;
