// Flowgate takes a goal through an interview and four approved documents, then
// has coding agents build it, and proves each task before it lands.
package main

import (
	"os"

	"flowgate/ui/cli"
	"flowgate/ui/hush"
)

func main() {
	hush.Restore()
	os.Exit(cli.Run(os.Args[1:]))
}
