//! The one integration test binary.

mod browser_api;
mod case_files_doc;
mod check_and_list;
mod example_project;
mod index;
mod project_files;
mod project_git;
mod project_tree;
mod support;
mod yaml_edit;
mod yaml_properties;
mod yaml_read;
