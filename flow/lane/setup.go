package lane

import (
	"path"
	"slices"
	"strings"
)

// CheckoutVar tells a set-up command where the user's checkout is.
const CheckoutVar = "FLOWGATE_CHECKOUT"

// dependencyFiles are the manifests and lockfiles of the package managers that install into a project.
var dependencyFiles = strings.Fields(`
	package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lock bun.lockb
	pyproject.toml setup.py setup.cfg uv.lock poetry.lock pdm.lock Pipfile Pipfile.lock
	Gemfile Gemfile.lock composer.json composer.lock mix.exs mix.lock`)

// PinsDependencies reports whether a file says which dependencies to install.
func PinsDependencies(file string) bool {
	name := path.Base(file)
	inRequirements := strings.HasPrefix(name, "requirements") || path.Base(path.Dir(file)) == "requirements"
	return slices.Contains(dependencyFiles, name) || inRequirements && path.Ext(name) == ".txt"
}
