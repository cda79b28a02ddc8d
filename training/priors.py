"""What is known of the features before anything is fitted."""

# What is known beforehand: each weight, by how its name starts, is drawn towards its value here, and keeps its sign.
# That stops a small corpus from teaching nonsense, and from ignoring evidence that it seldom needs.
PRIORS = {
    0: "fields.lost markup.cell markup.late profile.longer",
    -12: "doubt.side_price",
    -6: "doubt.",
    3: """role.main$ chance.score fields.mean base.says_none known.values known.covered label.header$ label.likelihood
        label.share markup.of_partner markup.vacant item.agrees item.declared aligned.same aligned.alike""",
    1.5: """known.long known.words known.records label.own label.name$ label.any markup.own markup.name markup.words
        markup.of_lead markup.record profile.shapes aligned.records price.read price.first""",
    -3: """list.side_box markup.stood_beside
        list.suggestion list.marginal look.trail markup.other_item phrase.lost pages.alike pages.missed
        markup.misses_a_price fields.untitled fields.neighbours_left_out""",
    -1.5: """base.hidden base.marginal base.fill_lost base.piece base.only_keyword fields.left_out fields.short
        known.boilerplate label.header_differs label.rival list.giants list.half list.header list.hidden list.look
        list.mixed list.one_behind list.pages_missed list.runts list.too_few list.unlinked look.hidden markup.overlaps
        markup.rival markup.stranger markup.as_before_left_out markup.was_frame phrase.absent profile.breadcrumb
        fields.titles_left_out fields.several_titles role.main_gaps
        markup.few_in_old_frame label.unit_differs profile.repeats
        aligned. style.smaller item.differs role.title_address role.prose_address
        price.unread price.missed price.side price.struck price.undercut price.with_button""",
    1: """base.kept base.fill$ chance. fields. known. label. list.left_out_as_before list.usual_count phrase.any
        list.share_of_content look.distinct
        look.fills_link markup.both markup.container markup.context markup.has_name markup.path
        markup.says markup.synonym paper. phrase.both phrase.covered phrase.in_value phrase.records profile.kind_agrees
        tree.""",
    0.8: "for. role. pages.",
    -0.8: "against.",
    -0.3: "list.doubt list.behind list.nested list.uneven markup. phrase.keyword profile. base.cut",
}


def prior_of(name):
    return next((value for value, starts in PRIORS.items() if f"{name}$".startswith(tuple(starts.split()))), 0)
