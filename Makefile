# "make" builds ./freshet with its console, and needs Node.js. "go build" alone needs only Go.
.PHONY: freshet console

freshet: console
	go build -o freshet ./cmd/freshet

console: console/node_modules/.package-lock.json
	npm --prefix console run --silent build

console/node_modules/.package-lock.json: console/package-lock.json
	npm --prefix console ci --no-audit --no-fund --silent
