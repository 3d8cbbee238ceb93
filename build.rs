fn main() {
    // Their files are embedded, and the compiler does not notice a new one.
    for folder in ["migrations", "static", "cases"] {
        println!("cargo:rerun-if-changed={folder}");
    }
}
