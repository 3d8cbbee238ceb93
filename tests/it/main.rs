//! The one integration test binary.

mod api;
mod backup;
mod browser_api;
mod case_files_doc;
mod check_and_list;
mod example_project;
mod form_properties;
mod index;
mod mail_server;
mod pages;
mod project_files;
mod project_git;
mod project_tree;
mod proxy;
mod run_cases;
mod run_command;
mod run_fields;
mod run_labels;
mod run_pointer;
mod run_text;
mod run_todomvc;
mod server;
mod support;
mod yaml_edit;
mod yaml_properties;
mod yaml_read;
