//! The one integration test binary.

mod check_and_list;
mod index;
mod project_files;
mod support;
mod yaml_edit;
mod yaml_properties;
mod yaml_read;
