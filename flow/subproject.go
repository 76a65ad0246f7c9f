package flow

import (
	"context"

	"flowgate/flow/detect"
	"flowgate/flow/specfiles"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// subprojectOf returns the folder that a new spec's paths and commands belong to: the
// subproject in which flowgate was started, unless the spec has a plan that was written for the root.
func (p *Project) subprojectOf(ctx context.Context, s state.Spec) string {
	subproject := detect.Subproject(ctx, p.Repo, p.dir)
	if subproject == "" {
		return ""
	}
	file := s.Gates[len(s.Gates)-1].Path
	raw, _ := doc.Read(specfiles.Path(p.Repo.Root, file)) // a plan that is yet to be written will be written for the subproject
	if written, err := plan.Parse(raw); err == nil && len(written.Tasks) > 0 && detect.WrittenForRoot(p.Repo.Root, subproject, file, written) {
		return ""
	}
	return subproject
}
