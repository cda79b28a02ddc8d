filter: css:li.result
kind: url
name: Java books
url: https://shop.example/search?q=java
---
command: touch ran
kind: shell
name: Local
---
kind: browser
navigate: https://shop.example/terms
