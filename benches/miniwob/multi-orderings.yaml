steps:
  - Open /miniwob/multi-orderings.html and click START
  - Read "Search for {genre} movies directed by {director} from year {year}."
  - Enter ${genre} in Genre, ${director} in Director and ${year} in Year
  - Click Submit
