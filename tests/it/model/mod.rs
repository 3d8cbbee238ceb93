//! Steps that use a language model, against a scripted one.

mod providers;
