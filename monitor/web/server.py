from contextlib import nullcontext

dashboard = nullcontext
