title: All
