//! The shapes of data that the benchmark reads.

/// The customer id of one record in [`NEEDLE_SPACING`].
pub const NEEDLE: &str = "CUST-4827153";

// Where bench/go/orders puts the needle.
const NEEDLE_SPACING: u64 = 100_000;
const FIRST_NEEDLE: u64 = 777;

/// How values are written. The number is the schema's id in Confluent's prefix; JSON has no prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    Json,
    Avro = 1,
    Protobuf = 2,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Avro => "avro",
            Self::Protobuf => "protobuf",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub name: &'static str,
    pub encoding: Encoding,
    pub codec: &'static str,
    pub partitions: u32,
    /// The most that a batch holds before compression.
    pub batch_bytes: u32,
    /// The topic holds `--records` divided by this.
    pub divisor: u64,
}

/// The common case, which the other shapes vary. Its batch size is the Java producer's default.
pub const LZ4: Shape = Shape {
    name: "lz4",
    encoding: Encoding::Json,
    codec: "lz4",
    partitions: 6,
    batch_bytes: 16_384,
    divisor: 1,
};

/// For work that takes a peer minutes at full size.
pub const LZ4_TENTH: Shape = Shape { divisor: 10, ..LZ4 };

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Topic {
    pub name: String,
    pub records: u64,
    pub shape: Shape,
}

impl Topic {
    pub fn new(shape: Shape, full_size: u64) -> Self {
        let records = full_size / shape.divisor;
        Self { name: format!("bench-{}-{records}", shape.name), records, shape }
    }

    /// How many records hold [`NEEDLE`].
    pub fn needles(&self) -> u64 {
        self.records.saturating_sub(FIRST_NEEDLE).div_ceil(NEEDLE_SPACING)
    }
}
