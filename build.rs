fn main() {
    // Their files are embedded, and the compiler does not notice a new one.
    for folder in ["migrations", "static", "cases", "src/project/procedures/built_in"] {
        println!("cargo:rerun-if-changed={folder}");
    }
}
