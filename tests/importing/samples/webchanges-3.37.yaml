# yaml-language-server: $schema=jobs.schema.json
url: https://shop.example/search
headers:
  x-region: eu
params:
  q: java
filters:
- css: li.result
- html2text
name: Java books
---
# yaml-language-server: $schema=jobs.schema.json
filters:
- xpath:
    path: //div[@id="terms"]
    exclude: //*[@class="stamp"]
- shellpipe: touch ran
use_browser: true
url: https://shop.example/terms
---
# yaml-language-server: $schema=jobs.schema.json
command: touch ran
name: Local
