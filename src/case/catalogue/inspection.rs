//! The verbs that look at a page as a whole.

use super::page::Op;
use super::{Field, Kind, Verb};
use crate::case::capture;

pub(super) static VERBS: &[Verb] = &[
    Verb::check("check_rules", "Check rules", super::Op::Page(Op::CheckRules), "Checks the page against rules.")
        .of(Field::required("target", "Rules", Kind::List, "all, or the names of rules")),
    Verb::check(capture::CAPTURE, "Capture", super::Op::Page(Op::Capture), "Compares a picture with its baseline.")
        .of(Field::target("Baseline", "The baseline's name"))
        .with(&[
            Field::optional("kind", "Kind", Kind::Choice(&["viewport", "page", "element"]), "viewport by default"),
            Field::optional("target", "Element", Kind::Text, "A control, a heading, a named region, or css=…")
                .after("of"),
            Field::optional("mask", "Masks", Kind::List, "Labels of what may change, such as a clock"),
            Field::optional("variation", "Variation", Kind::Text, "Has a baseline of its own, such as dark")
                .after("as"),
            Field::optional(
                "threshold",
                "Threshold",
                Kind::Text,
                "What may differ, such as 50px or 0.1%; nothing by default",
            ),
        ])
        .validated_by(capture::validate),
];
