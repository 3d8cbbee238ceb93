//! Compares two PNG pictures, and draws where they differ.

use std::io::Cursor;

use png::{BitDepth, ColorType, Compression, Decoder, Encoder, Transformations};

use crate::browser::{MASK_COLOUR, MOST_PIXELS};

/// The edges of shapes vary by this much of 255 with the way that they were last redrawn.
const NOISE: u8 = 4;
const DIFFERING: [u8; 3] = [0xe5, 0x1c, 0x23];
const MASKED: [u8; 3] = [0xd5, 0xd7, 0xf5];

pub struct Pixels {
    width: usize,
    height: usize,
    rgb: Vec<[u8; 3]>,
}

#[derive(Clone, Copy)]
pub struct Difference {
    /// A pixel that only one of the pictures has differs too.
    pub differing: u64,
    pub all: u64,
    /// How many are masked in the second picture.
    pub masked: u64,
    /// The two pictures' widths and heights, if they are not the same.
    pub sizes: Option<[(usize, usize); 2]>,
}

impl Pixels {
    pub fn read(png: &[u8]) -> Result<Self, String> {
        let mut decoder = Decoder::new(Cursor::new(png));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(|error| error.to_string())?;
        let (width, height) = reader.info().size();
        let size = reader.output_buffer_size().filter(|_| u64::from(width) * u64::from(height) <= MOST_PIXELS);
        let size = size.ok_or("it is larger than any capture")?;
        let mut read = vec![[0; 3]; size.div_ceil(3)];
        let bytes = &mut read.as_flattened_mut()[..size];
        let rgb = match reader.next_frame(bytes).map_err(|error| error.to_string())?.color_type.samples() {
            3 => read,
            4 => bytes.chunks_exact(4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect(),
            grey => bytes.chunks_exact(grey).map(|pixel| [pixel[0]; 3]).collect(),
        };
        Ok(Self { width: width as usize, height: height as usize, rgb })
    }

    pub fn compare(&self, other: &Self) -> Difference {
        let (width, height) = (self.width.min(other.width), self.height.min(other.height));
        let rows = (0..height).map(|y| (&self.row(y)[..width], &other.row(y)[..width]));
        let unequal = rows.filter(|(ours, theirs)| ours.as_flattened() != theirs.as_flattened());
        let pairs = unequal.flat_map(|(ours, theirs)| ours.iter().zip(theirs));
        let all = self.width * self.height + other.width * other.height - width * height;
        let sizes = [(self.width, self.height), (other.width, other.height)];
        Difference {
            differing: (pairs.filter(|(ours, theirs)| differ(ours, theirs)).count() + all - width * height) as u64,
            all: all as u64,
            masked: other.masked(),
            sizes: (sizes[0] != sizes[1]).then_some(sizes),
        }
    }

    /// A PNG of `other` in pale grey, with what differs in red.
    pub fn draw_difference(&self, other: &Self) -> Result<Vec<u8>, png::EncodingError> {
        let (width, height) = (self.width.max(other.width), self.height.max(other.height));
        // Around a wide picture and a tall one there is far more room than in both.
        let fits = width as u64 * height as u64 <= 2 * MOST_PIXELS;
        let (width, height) = if fits { (width, height) } else { (other.width, other.height) };
        let mut drawn = vec![DIFFERING; width * height];
        for (y, row) in drawn.chunks_exact_mut(width).take(self.height.min(other.height)).enumerate() {
            for (pixel, (ours, theirs)) in row.iter_mut().zip(self.row(y).iter().zip(other.row(y))) {
                if is_masked(ours, theirs) {
                    *pixel = MASKED;
                } else if !differ(ours, theirs) {
                    *pixel = [192 + theirs[1] / 4; 3];
                }
            }
        }
        let mut png = Vec::new();
        let mut encoder = Encoder::new(&mut png, width as u32, height as u32);
        encoder.set_color(ColorType::Rgb);
        encoder.set_depth(BitDepth::Eight);
        encoder.set_compression(Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(drawn.as_flattened())?;
        writer.finish()?;
        Ok(png)
    }

    /// Makes its masks ordinary pixels, which differ from whatever another picture shows there.
    pub fn void_masks(&mut self) {
        self.rgb.iter_mut().filter(|pixel| **pixel == MASK_COLOUR).for_each(|pixel| pixel[0] ^= 1);
    }

    pub fn is_all_masked(&self) -> bool {
        self.rgb.iter().all(|pixel| *pixel == MASK_COLOUR)
    }

    fn masked(&self) -> u64 {
        self.rgb.iter().filter(|pixel| **pixel == MASK_COLOUR).count() as u64
    }

    fn row(&self, y: usize) -> &[[u8; 3]] {
        &self.rgb[y * self.width..][..self.width]
    }
}

/// In either picture, so that a mask may grow and shrink with what it covers.
fn is_masked(ours: &[u8; 3], theirs: &[u8; 3]) -> bool {
    *ours == MASK_COLOUR || *theirs == MASK_COLOUR
}

fn differ(ours: &[u8; 3], theirs: &[u8; 3]) -> bool {
    ours != theirs && !is_masked(ours, theirs) && ours.iter().zip(theirs).any(|(a, b)| a.abs_diff(*b) > NOISE)
}
