//! The one integration test binary.

mod check_and_list;
mod project_files;
mod support;
mod yaml_read;
