VERSION   ?= $(shell (git describe --tags --always --dirty 2>/dev/null || echo devel) | sed 's/^v//')
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64

STAMP    = -X flowgate/ui/cli.version=$(VERSION)
ARCHIVES = $(PLATFORMS:%=flowgate_$(VERSION)_%.tar.gz)
SHA256   = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: build install test lint bench recording dist clean

# ./flowgate
build:
	go build -ldflags '$(STAMP)' .

# Into $GOBIN, by default ~/go/bin.
install:
	go install -ldflags '$(STAMP)' .

# Needs only Go and git. Tests of real agent programs skip; .ci/run runs those too.
test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run --allow-serial-runners ./...

# Prints the table of docs/performance.md. ROWS=plans,wide picks some of its rows.
bench:
	@go run ./flow/bench $(if $(ROWS),-rows $(ROWS))

# docs/demo.gif and docs/images, from docs/demo.tape. Needs vhs, ttyd, ffmpeg, gifsicle, Chromium and the
# font DejaVu Sans Mono; as root, set VHS_NO_SANDBOX=true. A fresh HOME keeps your settings out.
recording: build
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && \
		env -i HOME="$$home" PATH="$(CURDIR):$$PATH" LANG=C.UTF-8 VHS_NO_SANDBOX="$$VHS_NO_SANDBOX" vhs docs/demo.tape
	gifsicle --batch -O3 --colors 64 docs/demo.gif

# Release archives and their checksums, in dist/.
dist:
	rm -rf dist
	mkdir -p dist/common/man dist/common/completions
	go build -ldflags '$(STAMP)' -o dist/flowgate .
	dist/flowgate man >dist/common/man/flowgate.1
	dist/flowgate completion bash >dist/common/completions/flowgate.bash
	dist/flowgate completion zsh >dist/common/completions/_flowgate
	dist/flowgate completion fish >dist/common/completions/flowgate.fish
	cp -R LICENSE README.md CHANGELOG.md docs dist/common
	set -e; for platform in $(PLATFORMS); do \
		name=flowgate_$(VERSION)_$$platform; \
		cp -R dist/common dist/$$name; \
		CGO_ENABLED=0 GOOS=$${platform%_*} GOARCH=$${platform#*_} \
			go build -trimpath -ldflags '-s -w $(STAMP)' -o dist/$$name/flowgate .; \
		COPYFILE_DISABLE=1 tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	rm -r dist/common dist/flowgate
	cd dist && $(SHA256) $(ARCHIVES) >checksums.txt

clean:
	rm -rf flowgate dist
